//! Links.

use std::fs;

use super::RECTANGLE;
use crate::browser::Page;
use crate::program::root;

fn link(page: &Page) -> String {
    page.click("[data-testid=tab-share]");
    let link = page.await_script("document.querySelector('[data-testid=link]')?.value");
    format!("#{}", link.as_str().unwrap().split_once('#').unwrap().1)
}

#[test]
fn a_link_carries_the_instance_the_settings_and_the_seed() {
    let page = Page::open("#sample=cvrp,uniform,70,5&search=lns&seed=9&model=pomo");
    page.await_done();
    let (to_sample, cost) = (link(&page), page.cost());
    assert_eq!(to_sample, "#v=1&model=pomo&search=lns&segment=auto&seed=9&sample=cvrp,uniform,70,5");
    page.drop_file("day.csv", RECTANGLE);
    page.await_done();
    let to_sheet = link(&page);

    let other = Page::open(&to_sample);
    other.await_done();
    assert_eq!(other.cost(), cost);
    other.visit(&to_sheet);
    other.wait_for_value("cost", "14");
    assert_eq!(link(&other), to_sheet);
}

#[test]
fn a_bad_link_says_what_is_wrong() {
    let page = Page::open("?time=0.1");
    page.drop_file("a.sol", "Route #1: 1 2\n");
    page.wait_for_text("error", "Give the file of stops first");
    for (fragment, cause) in [
        ("#data=AAAA", "is damaged"),
        ("#search=fast", "the address has the search \"fast\""),
        ("#v=2&sample=cvrp,x,9,1", "a newer Routeloom"),
        ("#sample=cvrp,x,99999999,1", "at most 500000 nodes"),
        ("#instance=javascript:alert(1)", "Name a file beside the page"),
    ] {
        page.visit(fragment);
        page.wait_for_text("error", cause);
    }
}

#[test]
fn files_beside_the_page_are_fetched_and_another_host_only_with_consent() {
    let page = Page::open("?time=0.1");
    page.host("demo/day.csv", RECTANGLE.into());
    page.host("demo/mine.safetensors", fs::read(root().join("models/pomo-cvrp.safetensors")).unwrap());
    page.visit("#instance=demo/day.csv&weights=demo/mine.safetensors");
    page.wait_for_value("cost", "14");
    page.reload();
    page.await_script("document.body.innerText.includes('mine.safetensors holds POMO') || null");

    page.host("far.csv", RECTANGLE.replace("4,", "8,").replace(",3,", ",6,").into());
    let fragment = format!("#instance={}far.csv", page.other_host());
    page.visit(&fragment);
    page.click("[data-testid=decline]");
    page.visit(&format!("{fragment}&seed=1"));
    page.wait_for_text("consent", "127.0.0.1");
    assert_eq!(page.take_requests_to_other_host(), 0);
    page.click("[data-testid=fetch]");
    page.wait_for_value("cost", "28");
    assert_eq!(page.take_requests_to_other_host(), 1);
}
