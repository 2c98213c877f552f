//! TSPLIB and CVRPLIB files.

use shared::checker::check;
use shared::formats::{File, InstanceOptions, Loaded, read_instance, read_plan, write_instance};
use shared::generate::{Distribution, Sample};
use shared::instance::{Label, Problem, Rounding};
use shared::refusal::Refusal;

const RECTANGLE: &str = "NAME : rectangle
TYPE : CVRP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
CAPACITY : 5
NODE_COORD_SECTION
1 0 0
2 3 0
3 3 4
4 0 4
DEMAND_SECTION
1 0
2 2
3 3
4 4
DEPOT_SECTION
1
-1
EOF
";

fn read_with(text: &str, options: &InstanceOptions) -> Result<Loaded, Refusal> {
    read_instance(File { name: "case", bytes: text.as_bytes() }, None, options)
}

fn read(text: &str) -> Loaded {
    read_with(text, &InstanceOptions::default()).unwrap()
}

fn cost_of(loaded: &Loaded, plan: &str) -> f64 {
    let read = read_plan(File { name: "plan", bytes: plan.as_bytes() }, &loaded.instance).unwrap();
    let report = check(&loaded.instance, &read.plan);
    assert_eq!((report.violations, read.unknown), (vec![], vec![]));
    report.cost
}

fn tsp(weight_type: &str, coordinates: &str) -> String {
    let size = coordinates.lines().count();
    format!(
        "TYPE: TSP\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: {weight_type}\nNODE_COORD_SECTION\n{coordinates}"
    )
}

#[test]
fn the_way_a_file_is_typed_does_not_matter() {
    let spellings = [
        RECTANGLE.replace('\n', "\r\n"),
        RECTANGLE.replace('\n', "\r"),
        RECTANGLE.replace('\n', "\n\n  "),
        RECTANGLE.replace(' ', "\t"),
        RECTANGLE.replace(" : ", ":"),
        RECTANGLE.to_lowercase(),
        RECTANGLE.replace("SECTION", "SECTION :"),
        RECTANGLE.replace("2 3 0\n3 3 4", "3 3.0e0 4\n2 3 0"),
        RECTANGLE.replace("-1\nEOF\n", ""),
        format!(
            "\u{feff}# exported\n{}",
            RECTANGLE.replace("CAPACITY : 5\n", "").replace("EOF", "CAPACITY : 5.0")
        ),
    ];
    for text in spellings {
        assert_eq!(cost_of(&read(&text), "Route #1: 1 2\nRoute #2: 3\nCost 20"), 20.0, "{text}");
    }
}

#[test]
fn each_fault_is_refused_with_its_line_and_cause() {
    let faults = [
        ("3 3 4", "3 inf 4", "line 9: the x coordinate of node 3 is \"inf\""),
        ("3 3 4", "3 3", "line 9: the y coordinate of node 3 is missing"),
        ("3 3 4", "3 3 4 5", "line 9: \"3 3 4 5\" is no line of NODE_COORD_SECTION"),
        ("3 3 4", "2 3 4", "line 9: node 2 was already given on line 8"),
        ("3 3 4", "3 1e300 4", "node 3 has the coordinate 1e300"),
        ("4 4\n", "4 6\n", "line 15: node 4 has the demand 6, above the capacity 5"),
        ("4 4\n", "4 -1\n", "line 15: node 4 has the negative demand -1, and pickups"),
        ("4 4\n", "7 4\n", "line 15: there is no node 7"),
        ("1 0\n2 2", "1 1\n2 2", "line 12: node 1 is the depot but has the demand 1"),
        ("1\n-1", "1\n2\n-1", "line 18: 2 depots are listed"),
        (": 4\n", ": 5\n", "NODE_COORD_SECTION has 4 nodes, and DIMENSION calls for 5"),
        (": 4\n", ": 400000\n", "NODE_COORD_SECTION has 4 nodes"),
        (": 4\n", ": 99999999999999\n", "line 3: an instance may have at most 500000 nodes"),
        ("4 4\nDEPOT_SECTION\n1\n-1\nEOF\n", "", "line 14: the file ends inside DEMAND_SECTION"),
        ("DEPOT_SECTION\n1\n-1\nEOF\n", "", "no DEPOT_SECTION. Add it, or copy the file again"),
        ("EUC_2D", "XRAY1", "line 4: EDGE_WEIGHT_TYPE \"XRAY1\" is unknown"),
        ("CVRP", "SOP", "line 2: TYPE \"SOP\" is not supported"),
        ("CVRP", "TSP", "line 11: DEMAND_SECTION has no meaning in a TSP"),
        ("CAPACITY : 5\n", "", "demands but no CAPACITY"),
        ("EOF", "CAPACITY : 6", "line 19: CAPACITY was already given on line 5"),
        ("EOF", "TIME_WINDOW_SECTION", "line 19: the keyword \"TIME_WINDOW_SECTION\" (time windows)"),
        ("EOF", "PICKUP_SECTION", "(pickups) is not supported"),
        ("EOF", "VEHICLES : 1", "1 vehicles of capacity 5 cannot carry the total demand 9. Allow at least 2"),
        (
            "EOF",
            "DISTANCE : 10\nSERVICE_TIME : 0.5",
            "line 14: node 3 is out of reach: going straight there and back takes 10.5",
        ),
        ("EOF", "FIXED_EDGES_SECTION\n3 4\n-1", "the fixed edges at node 3 join a load of 7"),
        ("EOF", "FIXED_EDGES_SECTION\n3 3\n-1", "line 20: a fixed edge needs two different nodes"),
    ];
    for (from, to, expected) in faults {
        let message =
            read_with(&RECTANGLE.replacen(from, to, 1), &InstanceOptions::default()).unwrap_err().to_string();
        assert!(message.contains(expected), "{to:?} gave {message:?}");
    }
}

#[test]
fn all_nine_layouts_give_the_same_matrix() {
    let layouts = [
        ("FULL_MATRIX", "9 1 2 3 1 9 4 5 2 4 9 6 3 5 6 9"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
    ];
    for (layout, entries) in layouts {
        let text = format!(
            "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n{entries}"
        );
        let instance = read(&text).instance;
        let costs: Vec<_> = (0..16).map(|at| instance.cost(at / 4, at % 4)).collect();
        assert_eq!(costs, [0, 1, 2, 3, 1, 0, 4, 5, 2, 4, 0, 6, 3, 5, 6, 0], "{layout}");
    }
}

#[test]
fn each_weight_type_measures_as_tsplib_defines() {
    let (flat, solid) = ("1 0 0\n2 20 30", "1 0 0 0\n2 20 30 60");
    let types = [
        ("EUC_2D", flat, 36),
        ("CEIL_2D", flat, 37),
        ("MAN_2D", flat, 50),
        ("MAX_2D", flat, 30),
        ("ATT", flat, 12),
        ("EUC_3D", solid, 70),
        ("MAN_3D", solid, 110),
        ("MAX_3D", solid, 60),
    ];
    for (weight_type, coordinates, expected) in types {
        assert_eq!(read(&tsp(weight_type, coordinates)).instance.cost(0, 1), expected, "{weight_type}");
    }
}

#[test]
fn the_depot_may_be_any_node_of_an_asymmetric_matrix() {
    let text =
        "TYPE: CVRP\nDIMENSION: 3\nCAPACITY: 9\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX
EDGE_WEIGHT_SECTION\n0 1 20\n300 0 4000\n50000 600000 0\nDEMAND_SECTION\n1 4\n2 0\n3 5\nDEPOT_SECTION\n2\n-1";
    let loaded = read(text);
    assert_eq!(loaded.instance.label(0), &Label::Id(2));
    assert_eq!(cost_of(&loaded, r#"{"routes": [[1, 3]]}"#), 600_320.0);
    assert_eq!(cost_of(&loaded, "Route #1: 2 0"), 54_001.0);
    assert_eq!(cost_of(&loaded, "TOUR_SECTION\n3 2 1 4 -1"), 604_301.0, "4 is a copy of the depot");
}

#[test]
fn rounding_follows_the_option_then_the_file_unless_it_would_erase_the_instance() {
    let rule = |coordinates: &str, rounding| {
        let loaded = read_with(
            &tsp("EUC_2D", coordinates),
            &InstanceOptions { rounding, ..InstanceOptions::default() },
        )
        .unwrap();
        (loaded.instance.distances().rounding(), loaded.notes.len())
    };
    assert_eq!(rule("1 0 0\n2 0.3 0.4\n3 0.5 0.1", None), (Rounding::None, 1));
    assert_eq!(rule("1 0 0\n2 0.3 0.4\n3 0.5 0.1", Some(Rounding::Up)), (Rounding::Up, 0));
    assert_eq!(rule("1 0 0\n2 3.5 4\n3 7 0.5", None), (Rounding::Nearest, 0));
    assert_eq!(rule("1 0 0\n2 0 0\n3 0 0", None), (Rounding::Nearest, 0));
}

#[test]
fn a_benchmarks_name_does_not_make_a_benchmark() {
    assert_eq!(read(&RECTANGLE.replace("rectangle", "CMT1")).benchmark, None);
}

#[test]
fn generated_instances_read_back() {
    for (problem, distribution) in [(Problem::Cvrp, Distribution::X), (Problem::Tsp, Distribution::Clustered)]
    {
        let written =
            Sample { problem, distribution, stops: 30, capacity: None, seed: 4 }.generate().unwrap();
        let back = read(&write_instance(&written)).instance;
        assert_eq!(
            (back.points(), back.problem(), back.limits().capacity),
            (written.points(), problem, written.limits().capacity)
        );
        assert!(back.stops().all(|stop| back.demand(stop) == written.demand(stop)));
    }
}
