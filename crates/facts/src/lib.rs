//! Running totals of usage and holders, from which a decision's facts are read.
