//! The input of the commands that are about one cluster, while a script may have several.

use std::io;
use std::path::PathBuf;

use highwater_session::Session;

#[derive(clap::Args)]
pub struct Scene {
    /// The script, or - for standard input
    file: PathBuf,
    /// Which of the script's scenes to take, counted from 1
    #[arg(long, value_name = "N")]
    scene: Option<usize>,
}

impl Scene {
    /// The scene as a script of its own. A script that is refused is left for its command to explain.
    pub fn read(&self) -> io::Result<String> {
        let script = crate::run::read(&self.file)?;
        let Ok(first) = Session::new(&script, None) else { return Ok(script) };
        let titles = first.scene_titles();
        let number = self.scene.or((titles.len() == 1).then_some(1));
        let chosen = number.and_then(|number| first.start_scene(number.checked_sub(1)?, None));
        chosen.as_ref().map(on_its_own_lines).ok_or_else(|| {
            let item = |(number, title): (usize, &Option<&str>)| {
                format!("\n  --scene {number}  {}", title.unwrap_or("(untitled)"))
            };
            let list: String = (1..).zip(&titles).map(item).collect();
            io::Error::other(format!("each scene has a cluster of its own. Choose one:{list}"))
        })
    }
}

/// Blank lines stand in for those above the scene, so that a refusal names the line of the file.
fn on_its_own_lines(scene: &Session) -> String {
    let heading = scene.statements().first().filter(|_| scene.scene_title().is_some());
    "\n".repeat(heading.map_or(0, |it| it.line as usize)) + scene.scene_script()
}
