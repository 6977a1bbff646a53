//! The lines between the voters: what each asks of another, the answers, and the faults in the way.

use std::rc::Rc;

use highwater_analysis::view::quorum::{Answer, Call, Exchange, Message, Voter};
use highwater_analysis::view::{LinkFault, Stage};
use highwater_engine::ids::NodeId;
use yew::prelude::*;

use super::answer;
use super::voter::side_name;
use crate::format;
use crate::hooks::{use_language, use_selector, use_style};
use crate::store::views::quorum::{Seating, Side, exchanges_to_draw};
use crate::store::views::{Motion, Point, is_network_slow};
use crate::views::parts::flag;
use crate::widgets::Icon;

// Lengths are in em.
/// Between a dial and the end of a line.
const CLEARANCE: f64 = 0.25;
/// From the middle of a line to each of two arrows that share it.
const LANE: f64 = 0.42;
const HEAD_LENGTH: f64 = 0.85;
const HEAD_SPREAD: f64 = 0.42;

#[derive(Properties, PartialEq)]
pub struct WiresProps {
    pub stage: Rc<Stage>,
    pub seating: Seating,
}

#[component]
pub fn Wires(WiresProps { stage, seating }: &WiresProps) -> Html {
    let is_paused = use_selector(|store| store.motion() == Motion::Paused);
    let Some(consensus) = &stage.quorum.consensus else { return Html::default() };
    let seated: Vec<_> = consensus.voters.iter().zip(&seating.seats).collect();
    let (exchanges, mut wires) = (exchanges_to_draw(consensus), Vec::new());
    for (index, (a, a_seat)) in seated.iter().enumerate() {
        for (b, b_seat) in &seated[index + 1..] {
            let joins =
                |it: &&Exchange| [(a.id, b.id), (b.id, a.id)].contains(&(it.asker, it.peer));
            let end = |from: Point, to| from.along(to, seating.dial / 2.0 + CLEARANCE, 0.0);
            wires.push(Wire {
                voters: [a, b],
                ends: [end(a_seat.centre, b_seat.centre), end(b_seat.centre, a_seat.centre)],
                exchanges: exchanges.iter().filter(joins).copied().collect(),
                fault: stage.fault_between(&a.process.name, &b.process.name),
            });
        }
    }
    // On a quick network, a fetch would only flicker for a frame.
    let is_seen = |it: &&Message| !it.is_routine || is_paused || is_network_slow(stage);
    let idle = wires.iter().filter(|wire| wire.exchanges.is_empty());
    let message = |message| wires.iter().find_map(|wire| wire.draw_message(message));
    html! {
        <>
            <svg class="quorum-wires" aria-hidden="true"
                viewBox={format!("0 0 {:.2} {:.2}", seating.width, seating.height)}>
                <path class="quorum-wires-idle" d={idle.map(|wire| path(&wire.ends)).collect::<String>()} />
                <g>for wire in &wires { { wire.draw() } }</g>
                <g>{ for consensus.messages.iter().filter(is_seen).filter_map(message) }</g>
            </svg>
            <div>{ for wires.iter().filter_map(|wire| wire.label(seating)) }</div>
        </>
    }
}

/// The link between two voters.
struct Wire<'a> {
    voters: [&'a Voter; 2],
    ends: [Point; 2],
    exchanges: Vec<Exchange>,
    fault: Option<&'a LinkFault>,
}

impl Wire<'_> {
    fn key(&self) -> String {
        format!("{} {}", self.voters[0].id, self.voters[1].id)
    }

    /// A one-way cut stands in the way only of what is asked from its blocked end.
    fn is_severed(&self) -> bool {
        let is_blocked =
            |voter: &&Voter| self.fault.is_some_and(|it| it.blocks(&voter.process.name));
        let asks = |voter: &Voter| self.exchanges.iter().any(|it| it.asker == voter.id);
        self.voters.iter().all(is_blocked)
            || self.voters.iter().any(|it| is_blocked(it) && asks(it))
    }

    /// The ends of the line for what `asker` asks, its own first.
    fn lane_of(&self, asker: NodeId) -> (Point, Point) {
        let [a, b] = self.ends;
        let (from, to) = if self.voters[0].id == asker { (a, b) } else { (b, a) };
        let aside = if self.exchanges.len() > 1 { LANE } else { 0.0 };
        (from.along(to, 0.0, aside), from.along(to, from.distance_to(to), aside))
    }

    fn draw(&self) -> Html {
        html! {
            <g key={self.key()}>
                <g>for exchange in &self.exchanges { { self.draw_arrow(exchange) } }</g>
                if self.is_severed() { { self.draw_cut() } }
            </g>
        }
    }

    /// A question points at the one who is asked, and an answer points back.
    fn draw_arrow(&self, exchange: &Exchange) -> Html {
        let look = Look::of(exchange.call);
        let (from, to) = self.lane_of(exchange.asker);
        let (tail, tip) = if look.is_answer { (to, from) } else { (from, to) };
        let barb = |aside| tip.along(tail, HEAD_LENGTH, aside);
        html! {
            <g key={format!("{} {}", exchange.asker, look.name)} class="quorum-wires-arrow"
                data-call={look.name} data-pre-vote={flag(look.is_pre_vote)}>
                <path d={path(&[tail, barb(0.0)])} />
                <path d={path(&[tip, barb(HEAD_SPREAD), barb(-HEAD_SPREAD)]) + "z"} />
            </g>
        }
    }

    fn draw_cut(&self) -> Html {
        let [a, b] = self.ends;
        let at = |ahead, aside| a.along(b, a.distance_to(b) / 2.0 + ahead, aside);
        let slash = |ahead: f64| [at(ahead - 0.2, -0.75), at(ahead + 0.2, 0.75)];
        let ([p, q], [r, s]) = (slash(-0.3), slash(0.3));
        html! {
            <>
                <path class="quorum-wires-gap" d={path(&[p, q, s, r]) + "z"} />
                <path class="quorum-wires-cut" d={path(&[p, q]) + &path(&[r, s])} />
            </>
        }
    }

    fn draw_message(&self, message: &Message) -> Option<Html> {
        self.exchanges.iter().find(|it| (it.asker, it.peer) == (message.asker, message.peer))?;
        let (asker, peer) = self.lane_of(message.asker);
        let (from, to) = if message.is_response { (peer, asker) } else { (asker, peer) };
        // It stays clear of the arrowheads.
        let way = from.distance_to(to) - 2.0 * HEAD_LENGTH;
        let at = from.along(to, HEAD_LENGTH + way * f64::from(message.per_mille) / 1000.0, 0.0);
        Some(html! {
            <circle class="quorum-wires-message" data-records={flag(message.has_records)}
                r={if message.is_routine { "0.25" } else { "0.33" }}
                cx={format!("{:.2}", at.x)} cy={format!("{:.2}", at.y)} />
        })
    }

    fn label(&self, seating: &Seating) -> Option<Html> {
        let mut looks: Vec<Look> = self.exchanges.iter().map(|it| Look::of(it.call)).collect();
        looks.dedup();
        if let Some(fault) = self.fault.map(|it| Look::of_fault(it, self.voters)) {
            // A cut says why there is no answer, and a fetch that gets past it needs no words.
            let needless = if self.is_severed() { "silent" } else { "fetch" };
            looks.retain(|it| it.name != needless || fault.name != "cut");
            looks.push(fault);
        }
        let [a, b] = self.ends;
        let at = a.along(b, a.distance_to(b) / 2.0, 0.0);
        let side = seating.is_roomy().then(|| match at.x - seating.middle().x {
            right if right > 1.0 => Side::Right,
            right if right < -1.0 => Side::Left,
            _ => Side::Below,
        });
        let between = self.voters.map(|voter| voter.id);
        (!looks.is_empty())
            .then(|| html! { <Label key={self.key()} {between} {at} {side} {looks} /> })
    }
}

fn path(points: &[Point]) -> String {
    let points: Vec<_> = points.iter().map(|it| format!("{:.2} {:.2}", it.x, it.y)).collect();
    format!("M{}", points.join(" "))
}

/// How a call or a fault is drawn and worded.
#[derive(Clone, PartialEq)]
struct Look {
    /// The value of its `data-call`.
    name: &'static str,
    words: String,
    icon: Option<Icon>,
    is_pre_vote: bool,
    is_answer: bool,
}

impl Look {
    fn plain(name: &'static str, words: String) -> Look {
        Look { name, words, icon: None, is_pre_vote: false, is_answer: false }
    }

    fn of(call: Call) -> Look {
        match call {
            Call::Fetch { is_answered: true } => Look::plain("fetch", t!("fetch")),
            Call::Fetch { is_answered: false } => Look::plain("silent", t!("fetch fails")),
            Call::BeginQuorumEpoch => Look::plain("news", t!("I lead now")),
            Call::EndQuorumEpoch => Look::plain("news", t!("I resign")),
            Call::Vote { pre_vote, answer } => Look::of_vote(pre_vote, answer),
        }
    }

    fn of_vote(is_pre_vote: bool, answer: Answer) -> Look {
        let (name, words, is_answer) = match answer {
            Answer::Awaited if is_pre_vote => ("awaited", t!("pre-vote"), false),
            Answer::Awaited => ("awaited", t!("vote for me"), false),
            Answer::Silent => ("silent", t!("no answer"), false),
            Answer::Refused(_) => ("refused", t!("refused"), true),
            _ if is_pre_vote => ("granted", t!("would vote"), true),
            _ => ("granted", t!("granted"), true),
        };
        // The arrow itself shows that it is on its way.
        let said = if answer == Answer::Uncounted { Answer::Granted } else { answer };
        Look { name, words, icon: Some(answer::icon(said)), is_pre_vote, is_answer }
    }

    fn of_fault(fault: &LinkFault, [a, b]: [&Voter; 2]) -> Look {
        let one_way = |from: &Voter, to: &Voter| t!("{0} → {1} cut", from.id, to.id);
        match (fault.blocks(&a.process.name), fault.blocks(&b.process.name)) {
            (true, true) => Look::plain("cut", t!("link cut")),
            (true, false) => Look::plain("cut", one_way(a, b)),
            (false, true) => Look::plain("cut", one_way(b, a)),
            (false, false) => Look::plain("slow", format!("+{}", format::duration(fault.delay_ms))),
        }
    }
}

#[derive(Properties, PartialEq)]
struct LabelProps {
    between: [NodeId; 2],
    at: Point,
    /// Without room beside the line, only an answer's mark is drawn, on it.
    side: Option<Side>,
    looks: Vec<Look>,
}

#[component]
fn Label(LabelProps { between: [a, b], at, side, looks }: &LabelProps) -> Html {
    use_language();
    let place = use_style([("left", format!("{:.2}em", at.x)), ("top", format!("{:.2}em", at.y))]);
    html! {
        <p ref={place} class="quorum-wires-label" data-side={side.map(side_name)}>
            <span class="unseen">{ t!("Between {a} and {b}:") }</span>
            for look in looks {
                if side.is_some() || look.is_answer {
                    <span data-call={look.name} data-pre-vote={flag(look.is_pre_vote)}>
                        { look.icon.map(Icon::draw).unwrap_or_default() }
                        <span class={classes!(side.is_none().then_some("unseen"))}>{ &look.words }</span>
                    </span>
                } else {
                    <span class="unseen">{ &look.words }</span>
                }
            }
        </p>
    }
}
