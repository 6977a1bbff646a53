//! What is wrong with a process's links, in brief.

use highwater_script::view::{LinkFault, Process, Stage};

/// The links of one process that are cut or slowed.
#[derive(Clone, Default, PartialEq)]
pub struct Links {
    pub cut: Option<Peers>,
    /// With the longest of their delays.
    pub slow: Option<(Peers, u64)>,
}

#[derive(Clone, PartialEq)]
pub enum Peers {
    One(Process),
    Many(usize),
}

impl Links {
    pub fn of(stage: &Stage, process: &Process) -> Links {
        Links::among(&stage.faults, stage, process)
    }

    /// Of only these faults.
    pub fn among<'a>(
        faults: impl IntoIterator<Item = &'a LinkFault>,
        stage: &Stage,
        process: &Process,
    ) -> Links {
        let name = &process.name;
        let own = faults.into_iter().filter(|link| link.a == *name || link.b == *name);
        let (cut, slow): (Vec<_>, Vec<_>) = own.partition(|link| link.cut);
        let peers = |links: &[&LinkFault]| match links {
            [] => None,
            [link] => {
                let peer = if link.a == *name { &link.b } else { &link.a };
                stage.processes().into_iter().rfind(|it| it.name == *peer).cloned().map(Peers::One)
            }
            _ => Some(Peers::Many(links.len())),
        };
        let longest = slow.iter().map(|link| link.delay_ms).max();
        Links { cut: peers(&cut), slow: peers(&slow).zip(longest) }
    }
}
