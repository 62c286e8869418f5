//! Parents that are not there, and parents that lead in a circle.

use std::collections::HashMap;
use std::hash::Hash;

use crate::formats::trace::link::{self, Destination};
use crate::formats::trace::{Trace, lineage};
use crate::formats::{Problem, Severity, quote};

/// How much it matters if the parent is not among the indexed traces. `within` is the trace's path
/// in its repository. A parent that is meant to be elsewhere is no problem at all.
pub fn absence(trace: &Trace<'_>, path: &str, within: &str) -> Option<Severity> {
    let target = trace.parent_link()?;
    let origin = trace.envelope.as_ref()?.parent("Origin");
    let recoverable = origin.is_some_and(|origin| {
        origin.value.lines().any(|place| Destination::of(path, link::target(place)) == Destination::Url)
    });
    match Destination::of(within, target) {
        Destination::Url | Destination::Address(_) => None,
        // Schemas get copied without their ancestors, and other files may exist without being indexed.
        Destination::Path(parent) if lineage::strip_suffix(&parent, ".trace.md").is_some() => Some(Severity::Error),
        Destination::Outside if recoverable => None,
        Destination::Path(_) | Destination::Outside => Some(Severity::Warning),
    }
}

pub fn missing(path: &str, target: &str, line: u32, severity: Severity) -> Problem {
    if Destination::of(path, target) == Destination::Outside {
        let message = format!("the parent {} is outside the workspace, and was not looked for", quote(target));
        return Problem::warning(line, "missing-parent", message).hint("add a commit-pinned URL under `Origin`");
    }
    let message = format!("the parent {} is not among the workspace's traces", quote(target));
    Problem::new(severity, line, "missing-parent", message).hint("`Trace` is a path from this file's folder")
}

/// The problem of one of the `length` traces of a cycle.
pub fn in_cycle(target: &str, line: u32, length: usize) -> Problem {
    let message = match length {
        1 => "`Trace` points at the file itself".into(),
        _ => format!("the parent {} leads back to this file, in a cycle of {length} traces", quote(target)),
    };
    Problem::error(line, "parent-cycle", message).hint("a parent has to be an ancestor")
}

/// The cycles that can be reached from `starts`. No trace is visited twice.
pub fn cycles<T: Clone + Eq + Hash, E>(
    starts: impl IntoIterator<Item = T>,
    mut parent_of: impl FnMut(&T) -> Result<Option<T>, E>,
) -> Result<Vec<Vec<T>>, E> {
    let mut cycles = Vec::new();
    let mut order: Vec<T> = Vec::new();
    let mut positions: HashMap<T, usize> = HashMap::new();
    for start in starts {
        let (walk, mut next) = (order.len(), Some(start));
        while let Some(trace) = next {
            if let Some(&position) = positions.get(&trace) {
                cycles.extend((position >= walk).then(|| order[position..].to_vec()));
                break;
            }
            next = parent_of(&trace)?;
            positions.insert(trace.clone(), order.len());
            order.push(trace);
        }
    }
    Ok(cycles)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_trace_that_hangs_from_a_cycle_is_not_in_it() {
        let parents = [Some(1), Some(2), Some(1), None, Some(4), Some(2)];
        let cycles = super::cycles(0..parents.len(), |&trace| Ok::<_, ()>(parents[trace]));
        assert_eq!(cycles, Ok(vec![vec![1, 2], vec![4]]));
    }
}
