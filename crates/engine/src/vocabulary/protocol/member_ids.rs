//! Member ids that look like Kafka's. The coordinator makes a classic member's id, and other
//! members make their own.

use crate::ids::Text;
use crate::random::Random;

const HEX: &[u8] = b"0123456789abcdef";
const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

/// A classic member's id is its name and a UUID. Other members' ids look like base 64.
pub(crate) fn new_member_id(random: &mut Random, classic_name: Option<&str>) -> Text {
    let (shape, digits) = match classic_name {
        Some(_) => ("-xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx", HEX),
        None => ("xxxxxxxxxxxxxxxxxxxxxA", BASE64),
    };
    let mut id = String::from(classic_name.unwrap_or_default());
    for place in shape.chars() {
        let digit = random.pick(digits).filter(|_| place == 'x');
        id.push(digit.map_or(place, |&digit| digit.into()));
    }
    id.into()
}
