//! The ready scenes of the Scenarios gallery.

use highwater_script::session::Session;

#[derive(Debug, PartialEq)]
pub struct Scene {
    pub script: &'static str,
}

pub static OPENING: &Scene = &Scene { script: include_str!("../../scenes/acks-1.hw") };

/// The scene that a script starts with.
pub fn starting(script: &str) -> Option<&'static Scene> {
    [OPENING].into_iter().find(|scene| script.starts_with(scene.script))
}

impl Scene {
    /// The moment at which its script ends.
    pub fn set_at(&self) -> u64 {
        let mut session = Session::new(self.script, None).expect("the tests play each scene");
        session.finish();
        session.now()
    }
}
