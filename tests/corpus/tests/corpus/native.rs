//! The policy as a Rust library.

use stint_corpus::{InMemory, Place, Step, run};
use stint_policy::Chain;

#[test]
fn every_case_passes() {
    let outcome = run(Place::Native, |case| {
        let mut cluster = InMemory::new(&Chain, &case.given)?;
        Ok(move |step: &Step| cluster.answer(step))
    });
    outcome.assert_passed();
}
