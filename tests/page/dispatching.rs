//! A spreadsheet, from its preview to the drivers' sheets.

use super::{RECTANGLE, check_download};
use crate::browser::Page;

#[test]
fn columns_are_given_their_uses_and_a_bad_cell_is_mended_beside_its_error() {
    let page = Page::open("?time=0.1");
    page.drop_file(
        "odd.csv",
        "Orders for Monday\nWho;East;North;Crates out\nHome;0;0;\nA;4;0;1\nB;four;3;1\nC;0;3;1\n",
    );
    page.wait_for_text("error", "no header row that names two coordinates");
    for (column, choice) in [(2, "Name"), (3, "X"), (4, "Y")] {
        page.choose(&format!(".sheet th:nth-child({column}) select"), choice);
    }
    page.wait_for_text("row-error", "\"four\"");
    assert_eq!(
        page.evaluate("document.querySelector('.fault').previousElementSibling.firstChild.textContent"),
        "5"
    );
    assert_eq!(page.value("cost"), None);
    page.screenshot("preview");
    page.set("[aria-label='East, row 5']", "4");
    page.wait_for_text("error", "no capacity");
    page.type_into("[name=capacity]", "9");
    page.click("[data-testid=plan]");
    page.await_done();
    assert_eq!(page.cost(), 14.0);
}

#[test]
fn stops_are_added_and_removed_and_the_search_goes_on_from_the_plan() {
    let page = Page::open("?time=0.1");
    page.drop_file("day.csv", RECTANGLE);
    page.await_done();
    page.click("[data-testid=tab-stops]");
    page.click("[aria-label='Remove row 3']");
    page.await_done();
    assert_eq!((page.cost(), page.value("origin").unwrap()), (12.0, "plan".into()));

    for (column, text) in [(2, "<b>D</b>"), (3, "-4"), (4, "3"), (5, "2")] {
        page.type_into(&format!("tfoot td:nth-child({column}) input"), text);
    }
    page.click("[data-testid=add-stop]");
    page.await_done();
    page.click("[data-testid=tab-plan]");
    page.scratch.write("same.csv", &format!("{}<b>D</b>,-4,3,2,\n", RECTANGLE.replace("A,4,0,1,\n", "")));
    assert_eq!(check_download(&page, "same.csv", "csv"), 18.0);

    page.click("[data-testid=tab-stops]");
    for cost in [12.0, 14.0] {
        page.click("[data-testid=undo]");
        page.await_done();
        assert_eq!(page.cost(), cost);
    }
}

#[test]
fn two_quick_removals_take_the_rows_that_were_clicked() {
    let page = Page::open("?time=0.1");
    page.drop_file("day.csv", RECTANGLE);
    page.await_done();
    page.click("[data-testid=tab-stops]");
    page.evaluate("(async () => { for (const row of [3, 4]) { document.querySelector(`[aria-label='Remove row ${row}']`).click(); await 0; await 0 } })()");
    page.await_done();
    assert_eq!(page.cost(), 6.0);
}

#[test]
fn a_half_mended_sheet_survives_a_reload_and_its_old_plan_is_marked() {
    let page = Page::open("?time=0.1");
    page.drop_file(
        "day.csv",
        &format!("{RECTANGLE}{}", (1..=9).map(|at| format!("D{at},0,0,0,\n")).collect::<String>()),
    );
    page.await_done();
    page.click("[data-testid=tab-stops]");
    page.set("[aria-label='Demand, row 14']", "50");
    page.wait_for_text("row-error", "above the capacity");
    page.reload();
    page.wait_for_text("row-error", "above the capacity");
    page.wait_for_text("outdated", "from before day.csv");
    assert_eq!(
        (page.cost(), page.evaluate("document.querySelectorAll('[data-testid=sheet-row]').length")),
        (14.0, 13.into())
    );
    page.screenshot("outdated");

    page.click("[data-testid=discard]");
    page.reload();
    page.await_done();
    assert_eq!(
        page.evaluate("document.querySelectorAll('[data-testid=outdated], [data-testid=error]').length"),
        0
    );
}

#[test]
fn each_driver_gets_a_sheet_and_names_stay_text() {
    let page = Page::open("?time=0.1");
    page.drop_file("day.csv", &RECTANGLE.replace(",,9", ",,2").replace("C,", "=<i>C</i>,"));
    page.await_done();
    page.evaluate("window.print = () => { window.printed = [...document.querySelectorAll('[data-testid=driver-sheet]')].map(sheet => [...sheet.querySelectorAll('td:nth-child(2)')].map(cell => cell.textContent).sort().join()).sort().join(' | ') }");
    page.click("[data-testid=print]");
    assert_eq!(page.await_script("window.printed"), "=<i>C</i>,Home,Home | A,B,Home,Home");
}

#[test]
fn the_map_is_worked_by_pointer_and_by_keyboard() {
    let page = Page::open("?time=0.1");
    page.drop_file(
        "day.csv",
        "Name,X,Y,Demand,Capacity,Note\nHome,-5,0,,1,\nMiddle,0,0,1,,ring twice\nFar,5,0,1,,\n",
    );
    page.await_done();
    let point_at_middle = "{ const canvas = document.querySelector('canvas'), box = canvas.getBoundingClientRect(); \
        canvas.dispatchEvent(new PointerEvent('pointermove', { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 })) }";
    let card = || {
        page.evaluate("document.querySelector('[data-testid=card]')?.innerText.replace(/\\s+/g, ' ') ?? ''")
    };
    page.evaluate(point_at_middle);
    page.wait_for_text("card", "Note: ring twice");

    page.press("canvas", "ArrowUp");
    page.evaluate(point_at_middle);
    assert_eq!(card(), "");
    for key in ["0", "+", "+"] {
        page.press("canvas", key);
    }
    page.evaluate(point_at_middle);
    page.wait_for_text("card", "Middle");

    page.press("canvas", "Escape");
    page.click(".routes li:nth-child(2) button");
    page.press("canvas", "n");
    page.wait_for_text("card", "Route 2, stop 1");
}

#[test]
fn every_control_has_a_name() {
    let page = Page::open("?time=0.1");
    page.drop_file("day.csv", RECTANGLE);
    page.await_done();
    for opener in ["tab-plan", "tab-method", "tab-stops", "tab-share", "layer-epr"] {
        page.click(&format!("[data-testid={opener}]"));
        let nameless = "[...document.querySelectorAll('button, input, select, canvas')].filter(control => \
            !(control.ariaLabel || control.labels?.length || control.matches('button') && /\\w/.test(control.textContent))).map(control => control.outerHTML).join()";
        assert_eq!(page.evaluate(nameless), "", "{opener}");
    }
}
