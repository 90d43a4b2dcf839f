//! Ranges of ports, UIDs and addresses, and the transaction that allocates from them.
