//! Ledgers that cannot be trusted.

use stint_api::{Resource, Version};
use stint_ledger::{Entries, Seal, Undecided};
use stint_simulation::{Answer, Event, Request};

use crate::{SECOND, ask, assert_refused, play, two_tenants};

#[test]
fn a_ledger_whose_marks_are_ahead_of_the_cluster_is_rebuilt() {
    play(
        40,
        |_| {},
        async |world| {
            let [before_restore] = two_tenants(&world, 3).await;
            assert_eq!(ask(&world, Request::pod("a", 2)).await, Answer::Done);
            world.stop(&before_restore).await;

            // As if from a cluster with a longer history. Nothing but its marks gives it away.
            let ledger = world.ledger("a").unwrap();
            let seal = Some(Seal { uid: ledger.uid, generation: ledger.generation + 1 });
            let marks = [(Resource::PODS, Version(1_000_000))].into();
            world.put_ledger("a", Entries { seal, marks, ..Entries::default() });
            world.start();

            world.sleep(5 * SECOND).await;
            let answer = ask(&world, Request::pod("a", 1)).await;
            assert!(
                matches!(&answer, Answer::Undecided(Undecided::Unready(_, cause)) if cause.contains("was lost")),
                "{answer:?}"
            );
            assert_eq!(ask(&world, Request::pod("b", 1)).await, Answer::Done);

            world.heal().await;
            assert_eq!(world.count(Event::LedgerRebuilt), 1);
            assert_eq!(ask(&world, Request::pod("a", 1)).await, Answer::Done);
            assert_refused(ask(&world, Request::pod("a", 1)).await, "exceeded quota: a");
        },
    );
}
