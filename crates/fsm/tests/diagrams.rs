//! Keeps the diagrams in the manual equal to the tables.

use std::{env, fs, path::Path};
use stillwatch_fsm::{complementary, dual};

const INPUTS: [&str; 4] = ["00", "01", "10", "11"];
const OPENING: &str = "```mermaid\n";

/// One arrow for each pair of states, with all of its labels.
fn diagram(arrows: impl Iterator<Item = (String, String, String)>) -> String {
    let mut lines: Vec<(String, String)> = Vec::new();
    for (from, to, label) in arrows {
        let arrow = format!("{from} --> {to}");
        match lines.iter_mut().find(|line| line.0 == arrow) {
            Some(line) => line.1 += &format!(", {label}"),
            None => lines.push((arrow, label)),
        }
    }
    let lines = lines.iter().map(|(arrow, labels)| format!("    {arrow}: {labels}\n"));
    format!("stateDiagram-v2\n    [*] --> Background\n{}", lines.collect::<String>())
}

fn complementary_diagram() -> String {
    diagram(complementary::TABLE.iter().flat_map(|(state, transitions)| {
        transitions.iter().zip(INPUTS).map(move |((next, action), input)| {
            let label = match action {
                complementary::Action::Keep => input.to_owned(),
                action => format!("{input} / {action:?}"),
            };
            (format!("{state:?}"), format!("{next:?}"), label)
        })
    }))
}

fn dual_diagram() -> String {
    diagram(dual::TABLE.iter().flat_map(|row| {
        let votes = row.vote.into_iter().flatten().zip(["same", "different"]);
        let moves =
            row.next.into_iter().zip(INPUTS).chain(votes).filter(|(next, _)| *next != row.state);
        moves.map(|(next, label)| {
            (format!("{:?}", row.state), format!("{next:?}"), label.to_owned())
        })
    }))
}

#[test]
fn the_manual_shows_the_tables() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/state-machines.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let mut parts: Vec<_> = page.split(OPENING).map(str::to_owned).collect();
    assert_eq!(parts.len(), 3, "the page has one diagram for each machine");
    for (part, diagram) in parts[1..].iter_mut().zip([complementary_diagram(), dual_diagram()]) {
        part.replace_range(..part.find("```").unwrap(), &diagram);
    }
    let fresh = parts.join(OPENING);
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, fresh).unwrap();
    } else {
        assert!(
            page == fresh,
            "docs/state-machines.md is stale: run `UPDATE_DOCS=1 cargo test -p stillwatch-fsm --test diagrams`"
        );
    }
}
