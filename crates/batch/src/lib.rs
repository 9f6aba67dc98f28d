//! Reads games, has them analysed and writes them in order.
