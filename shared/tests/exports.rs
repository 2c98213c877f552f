//! Every export, written and read back.

use proptest::prelude::{ProptestConfig, Strategy, any, prop, prop_assert_eq, prop_oneof, proptest};
use proptest::test_runner::RngSeed;
use shared::checker::certify;
use shared::formats::{
    ExportFormat, File, InstanceOptions, Loaded, Summary, export, read_instance, read_plan, read_start,
};
use shared::plan::Plan;
use shared::savings::savings;

fn load(rows: &[Vec<String>], capacity: Option<u32>, depot: Option<String>) -> Loaded {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    let options = InstanceOptions { capacity: capacity.map(Into::into), depot, ..InstanceOptions::default() };
    read_instance(File { name: "round.csv", bytes: &writer.into_inner().unwrap() }, None, &options).unwrap()
}

fn exported(loaded: &Loaded, plan: Plan, format: ExportFormat) -> String {
    let plan = certify(&loaded.instance, plan).unwrap();
    export(
        format,
        Summary {
            instance: &loaded.instance,
            plan: &plan,
            benchmark: None,
            notes: &loaded.notes,
            seconds: 0.25,
        },
    )
    .unwrap()
}

fn awkward_round() -> Loaded {
    let rows = [
        ["name", "lat", "lon", "demand", "note"],
        ["Yard", "0", "0", "0", ""],
        ["=1+1", "0", "1", "1.5", "@home"],
        ["<script>", "0", "2", "2", "a & b"],
        ["a,\"b\"", "-1", "0", "3", "+49 30"],
    ];
    load(&rows.map(|row| row.map(String::from).to_vec()), Some(4), None)
}

fn awkward_export(format: ExportFormat) -> String {
    exported(&awkward_round(), Plan { routes: vec![vec![1, 2], vec![3]] }, format)
}

#[test]
fn the_drivers_sheet_has_running_totals_and_no_formulas() {
    let expected = "\u{feff}Route,Order,Name,Latitude,Longitude,Demand,Load so far,Distance so far (straight-line km),note
1,0,Yard,0,0,0,0,0,
1,1,'=1+1,0,1,1.5,1.5,111.1950802,'@home
1,2,<script>,0,2,2,3.5,222.3901605,a & b
1,3,Yard,0,0,0,3.5,444.7803209,
2,0,Yard,0,0,0,0,0,
2,1,\"a,\"\"b\"\"\",-1,0,3,3,111.1950802,'+49 30
2,2,Yard,0,0,0,3,222.3901605,
";
    assert_eq!(awkward_export(ExportFormat::Csv), expected);
}

#[test]
fn names_stay_text_in_markup() {
    for format in [ExportFormat::Gpx, ExportFormat::Svg] {
        let text = awkward_export(format);
        assert!(
            !text.contains("<script") && text.contains("&lt;script&gt;") && text.contains("note: a &amp; b"),
            "{text}"
        );
    }
}

#[test]
fn the_other_formats_say_what_their_readers_expect() {
    assert_eq!(awkward_export(ExportFormat::Sol), "Route #1: 1 2\nRoute #2: 3\nCost 667.1704814\n");
    assert!(
        awkward_export(ExportFormat::Tour).ends_with("DIMENSION : 5\nTOUR_SECTION\n1\n2\n3\n1\n4\n-1\nEOF\n")
    );
    let [json, map]: [serde_json::Value; 2] = [ExportFormat::Json, ExportFormat::GeoJson]
        .map(|format| serde_json::from_str(&awkward_export(format)).unwrap());
    assert_eq!(json["routes"], serde_json::json!([["=1+1", "<script>"], ["a,\"b\""]]));
    assert_eq!((&json["depot"], &json["columns"]["=1+1"]["note"]), (&"Yard".into(), &"@home".into()));
    assert_eq!(
        map["features"][4]["geometry"]["coordinates"],
        serde_json::json!([[0.0, 0.0], [0.0, -1.0], [0.0, 0.0]])
    );
    assert_eq!(map["features"][5]["properties"]["note"], "+49 30");
}

#[test]
fn yesterdays_plan_may_lack_stops_and_list_cancelled_ones() {
    let (mut notes, text) = (Vec::new(), "Route,Order,Name\n1,2,'=1+1\n1,3,Gone\n1,1,<script>\n");
    let plan =
        read_start(File { name: "old.csv", bytes: text.as_bytes() }, &awkward_round().instance, &mut notes)
            .unwrap();
    assert_eq!(plan.routes, [[2, 1]]);
    assert!(
        notes[0].contains("\"Gone\" is not in the instance") && notes[1].contains("is on no route"),
        "{notes:?}"
    );
}

#[test]
fn a_retyped_name_is_found_unless_it_fits_two_stops() {
    let rows = [["name", "x", "y"], ["Old Mill", "0", "0"], ["ab", "0", "1"], ["AB", "1", "1"]];
    let loaded = load(&rows.map(|row| row.map(String::from).to_vec()), None, None);
    let text = "Route 1: Monday\nRoute,Name\n1,OLD  MILL\n1,AB\n1,Ab\n";
    let read = read_plan(File { name: "plan", bytes: text.as_bytes() }, &loaded.instance).unwrap();
    assert_eq!((read.plan.routes, read.unknown), (vec![vec![0, 2]], vec![(0, "Ab".into())]));
}

#[test]
fn carried_columns_with_one_header_all_reach_the_exports() {
    let rows = [
        ["name", "x", "y", "Phone", "Phone", "Order"],
        ["A", "0", "0", "1", "2", "3"],
        ["B", "0", "1", "", "", ""],
    ];
    let loaded = load(&rows.map(|row| row.map(String::from).to_vec()), None, None);
    let [json, csv] = [ExportFormat::Json, ExportFormat::Csv]
        .map(|format| exported(&loaded, Plan { routes: vec![vec![0, 1]] }, format));
    assert!(json.contains(r#""A":{"Order":"3","Phone":"1","Phone (column 5)":"2"}"#), "{json}");
    assert!(csv.contains("Distance so far,Phone,Phone (column 5),Order (column)\n"), "{csv}");
}

#[test]
fn a_route_with_commas_is_refused_by_its_line() {
    let file = File { name: "plan", bytes: b"Route #1: 1, 2, 3\n" };
    assert!(read_plan(file, &awkward_round().instance).unwrap_err().to_string().contains("line 1: "));
}

#[test]
fn a_plan_of_a_later_version_is_refused() {
    let file = File { name: "plan.json", bytes: br#"{"version": 2, "routes": []}"# };
    assert!(read_plan(file, &awkward_round().instance).unwrap_err().cause.contains("format version 2"));
}

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = [
        "=",
        "+",
        "-",
        "@",
        "'",
        "\"",
        ",",
        ";",
        "\t",
        "\n",
        "<",
        "&",
        "]]>",
        "é",
        "路",
        "\u{1}",
        "7",
        " ",
        "Route #1:",
        "TOUR_SECTION",
    ];
    let piece = prop_oneof![4 => prop::sample::select(pieces.to_vec()).prop_map(String::from), 1 => any::<char>().prop_filter("text", |&c| c != '\0').prop_map(String::from)];
    prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_format_reads_back_the_same_plan(
        stops in prop::collection::vec((awkward_text(), -80..80, -170..170, 0..5), 2..12),
        depot in any::<prop::sample::Index>(),
        is_cvrp in any::<bool>(),
    ) {
        let depot = depot.index(stops.len());
        let name = |index: usize| format!("{}n{index}", stops[index].0);
        let header = ["name", "lat", "lon", if is_cvrp { "demand" } else { "floor" }].map(String::from).to_vec();
        let row = |(index, (_, latitude, longitude, demand)): (usize, &(String, i32, i32, i32))| {
            vec![name(index), latitude.to_string(), longitude.to_string(), if index == depot { 0 } else { *demand }.to_string()]
        };
        let rows: Vec<_> = [header].into_iter().chain(stops.iter().enumerate().map(row)).collect();
        let loaded = load(&rows, is_cvrp.then_some(7), Some(name(depot)));
        let plan = savings(&loaded.instance);
        for format in ExportFormat::ALL {
            let text = exported(&loaded, plan.clone(), format);
            let read = read_plan(File { name: "plan", bytes: text.as_bytes() }, &loaded.instance).unwrap();
            prop_assert_eq!((&read.plan, read.unknown), (&plan, vec![]), "{:?}", format);
        }
    }
}
