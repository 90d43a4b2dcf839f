//! The ledger protocol, with no I/O and no clock of its own.
