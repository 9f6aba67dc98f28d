//! Trees that grow on made-up searches.

mod fixture;
mod growth;
mod scores;
mod stored;
