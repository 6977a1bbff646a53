//! A link holds a whole run in its fragment: `#v=1&t=MOMENT&n=LENGTH&run=DATA`.
//!
//! DATA is the script as UTF-8, zlib-compressed, in base64url. LENGTH is its length, which tells a
//! link that was cut off from one that was changed. The optional fields go before both.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use highwater_syntax::limits::TEXT_BYTES;
use highwater_syntax::{Keyword, View};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::Theme;

const VERSION: u64 = 1;
const BEST_COMPRESSION: u8 = 9;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// It must already be without its secrets, as must `edits`.
    pub script: String,
    /// Counted from 0, and in the fragment from 1.
    pub scene: usize,
    /// The moment in view, in simulated milliseconds.
    pub at: u64,
    /// The setting of a second run shown beside it.
    pub compare: Option<String>,
    pub topic: Option<String>,
    /// The author's own choice. Without one, the script chooses.
    pub view: Option<View>,
    pub theme: Option<Theme>,
    /// Text in the script editor that has not been run.
    pub edits: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkError {
    CutOff,
    Damaged,
    Newer,
    Oversized,
}

impl Display for LinkError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&match self {
            Self::CutOff => {
                t!("This link is cut off. Copy all of it, or ask for the run as a .hw file.")
            }
            Self::Damaged => {
                t!("This link is damaged, so its run cannot be read. Ask for it again.")
            }
            Self::Newer => {
                t!("This link was made by a newer Highwater. Reload, or open it where it was made.")
            }
            Self::Oversized => t!("This link holds more than 2 MiB of script, which is the limit."),
        })
    }
}

/// The fields of an address's fragment, or of the fragment alone.
pub fn fields(address: &str) -> BTreeMap<String, String> {
    let fragment = address.split_once('#').map_or(address, |(_, fragment)| fragment);
    form_urlencoded::parse(fragment.as_bytes()).into_owned().collect()
}

impl Link {
    /// The fragment, with its `#`.
    pub fn encode(&self) -> String {
        let (data, edits) = (pack(&self.script), self.edits.as_deref().map(pack));
        let fields = [
            ("v", Some(VERSION.to_string())),
            ("t", Some(self.at.to_string())),
            ("scene", (self.scene > 0).then(|| (self.scene + 1).to_string())),
            ("compare", self.compare.clone()),
            ("topic", self.topic.clone()),
            ("view", self.view.map(|view| view.word().into())),
            ("theme", self.theme.map(|theme| theme.name().into())),
            ("edits", edits),
            ("n", Some(data.len().to_string())),
            ("run", Some(data)),
        ];
        let given = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
        format!("#{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish())
    }

    /// The run in an address, or none if it names none.
    pub fn decode(address: &str) -> Result<Option<Link>, LinkError> {
        let fields = fields(address);
        if !fields.contains_key("v") {
            return Ok(None);
        }
        // Mail wraps long lines, and a sentence's full stop gets copied along.
        let unwrapped = |name: &str| Some(fields.get(name)?.replace(char::is_whitespace, ""));
        let number = |name: &str| unwrapped(name)?.parse::<u64>().ok();
        let (version, data) = (number("v"), unwrapped("run").unwrap_or_default());
        if version > Some(VERSION) {
            return Err(LinkError::Newer);
        }
        if data.is_empty() || Some(data.len() as u64) < number("n") {
            return Err(LinkError::CutOff);
        }
        let (Some(VERSION), Some(at), Some(length)) = (version, number("t"), number("n")) else {
            return Err(LinkError::Damaged);
        };
        Ok(Some(Link {
            script: unpack(data.get(..length as usize).ok_or(LinkError::Damaged)?)?,
            scene: number("scene").map_or(0, |number| number.saturating_sub(1) as usize),
            at,
            compare: fields.get("compare").cloned(),
            topic: fields.get("topic").cloned(),
            view: fields.get("view").and_then(|word| View::parse(word).ok()),
            theme: fields.get("theme").and_then(|name| Theme::named(name)),
            edits: unwrapped("edits").as_deref().map(unpack).transpose()?,
        }))
    }
}

fn pack(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(text.as_bytes(), BEST_COMPRESSION))
}

fn unpack(data: &str) -> Result<String, LinkError> {
    let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| LinkError::Damaged)?;
    match decompress_to_vec_zlib_with_limit(&packed, TEXT_BYTES.max as usize) {
        Ok(bytes) => String::from_utf8(bytes).map_err(|_| LinkError::Damaged),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(LinkError::Oversized),
        Err(_) => Err(LinkError::Damaged),
    }
}
