//! The zones, each with what runs in it.

use super::client::ClientRow;
use super::controller::Hexagon;
use super::fault;
use super::key::BandLabel;
use super::replica::Naming;
use super::server::ServerCard;
use crate::hooks::{use_language, use_style};
use crate::store::Selection;
use crate::store::views::cluster::{Map, Party, Site, port_of_brokers};
use crate::views::parts::access::{Inspect, use_selectable};
use crate::views::parts::flag;
use std::rc::Rc;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct SitesProps {
    pub map: Rc<Map>,
    pub naming: Naming,
    pub list_all: Callback<MouseEvent>,
}

#[component]
pub fn Sites(SitesProps { map, naming, list_all }: &SitesProps) -> Html {
    let fit = &map.fit;
    let width = |(site, columns): (&Site, &usize)| match site.servers.is_empty() {
        true => "minmax(min-content, 0.6fr)".to_string(),
        false => format!("minmax(0, {columns}fr)"),
    };
    let widths: Vec<_> = map.sites.iter().zip(&fit.columns).map(width).collect();
    let cards: usize = fit.columns.iter().sum();
    let node = use_style([("--widths", widths.join(" ")), ("--cards", cards.to_string())]);
    html! {
        <div ref={node} class="cluster-sites" data-stacked={flag(fit.is_stacked)}
            data-crowded={flag(fit.is_crowded)} data-one-row={flag(fit.is_one_row)}>
            if map.is_banded() { <BandLabel topic={map.topics[0].clone()} /> }
            for (index, site) in map.sites.iter().enumerate() {
                <SiteBox key={site.zone.as_deref().unwrap_or_default()} map={map.clone()} {index} naming={naming.clone()} {list_all} />
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct SiteBoxProps {
    map: Rc<Map>,
    index: usize,
    naming: Naming,
    list_all: Callback<MouseEvent>,
}

#[component]
fn SiteBox(SiteBoxProps { map, index, naming, list_all }: &SiteBoxProps) -> Html {
    use_language();
    let site = &map.sites[*index];
    let node = use_style([("--columns", map.fit.columns[*index].to_string())]);
    let selected = use_selectable(site.zone.clone().map(Selection::Zone)).selected;
    let port = port_of_brokers(site.zone.as_ref());
    // Where arrows end at the brokers as a whole, these need an edge.
    let is_framed = site.zone.is_none() && map.wires.iter().any(|it| it.ends.contains(&port));
    let label = site.zone.as_ref().map_or_else(|| t!("Brokers"), |zone| t!("Zone {zone}"));
    html! {
        <div ref={node} class="cluster-site" role="group" aria-label={label.clone()}
            data-zone={site.zone.clone()} data-port={site.zone.clone().map(|it| Party::Zone(it).target())}
            data-enclosed={fault::border(site.enclosure)} data-selected={selected}>
            if let Some(zone) = &site.zone {
                <div class="cluster-site-head">
                    <div class="cluster-site-name" data-solid="">
                        <Inspect selection={Selection::Zone(zone.clone())} label={t!("Inspect zone {zone}")}>
                            { label }
                        </Inspect>
                    </div>
                    for tag in site.enclosure.map(fault::enclosure_tag) {
                        <div class="cluster-site-fault" data-solid="">{ tag }</div>
                    }
                    for it in &site.controllers {
                        <Hexagon key={&*it.controller.process.name} voter={it.clone()} />
                    }
                </div>
            }
            <ClientRow clients={site.producers.clone()} are_producers=true {list_all} />
            if !site.servers.is_empty() {
                <div class="cluster-servers" data-port={port}
                    data-framed={flag(is_framed)}>
                    for it in &site.servers {
                        <ServerCard key={&*it.process.name} server={it.clone()} naming={naming.clone()}
                            is_small={map.fit.is_crowded} />
                    }
                </div>
            }
            <ClientRow clients={site.consumers.clone()} are_producers=false {list_all} />
        </div>
    }
}
