//! Runs the simulation for as many seeds as there is time for, or replays one.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use stint_simulation::{Event, Failure, Journal, Sabotage, simulate, sweep};

/// Simulates stint's ledger protocol, and checks its promises.
#[derive(Parser)]
struct Args {
    /// How many seeds to run.
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The first seed.
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Print every event.
    #[arg(long)]
    trace: bool,
    /// Break a rule of the protocol, to see the simulation notice.
    #[arg(long, value_name = "RULE")]
    sabotage: Option<Sabotage>,
}

fn main() -> ExitCode {
    match run(&Args::parse(), &mut io::stdout().lock()) {
        Ok(None) => return ExitCode::SUCCESS,
        Ok(Some(failure)) => eprintln!("{failure}\nTo replay it: {}", failure.replay()),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        Err(error) => eprintln!("cannot print: {error}"),
    }
    ExitCode::FAILURE
}

fn run(args: &Args, out: &mut impl Write) -> io::Result<Option<Box<Failure>>> {
    let seeds = args.seed..args.seed.saturating_add(args.seeds);
    if args.trace {
        for seed in seeds {
            let result = simulate(seed, true, args.sabotage);
            let journal: &Journal = result.as_ref().unwrap_or_else(|failure| &failure.journal);
            writeln!(out, "seed {seed}\n{}", journal.trace().join("\n"))?;
            if result.is_err() {
                return Ok(result.err());
            }
        }
        return Ok(None);
    }
    let journal = match sweep(seeds.clone(), args.sabotage) {
        Ok(journal) => journal,
        Err(failure) => return Ok(Some(failure)),
    };
    for event in Event::ALL {
        writeln!(out, "{:>12} {event:?}", journal.count(*event))?;
    }
    writeln!(out, "Seeds {seeds:?} kept every promise.")?;
    Ok(None)
}
