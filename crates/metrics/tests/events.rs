//! Alarms against labels, at ten frames a second with a five-second alarm.

use std::time::Duration;
use stillwatch_metrics::Bounds;
use stillwatch_metrics::events::Kind::{Abandoned, Cleared, Removed};
use stillwatch_metrics::events::{
    Excused, Kind, Label, Labels, Motion, Report, Score, Standing, Timing, score,
};

const HERE: Bounds = Bounds([10.0, 10.0, 20.0, 20.0]);
const THERE: Bounds = Bounds([60.0, 10.0, 20.0, 20.0]);
const TRACK: Bounds = Bounds([0.0, 80.0, 200.0, 30.0]);
const BAG: Label = Label {
    kind: Abandoned,
    frame: 100,
    alone: None,
    until: Some(500),
    bounds: HERE,
    optional: false,
    ends_soon_after: false,
};
const MISS: Score =
    Score { wanted: 1, hit: 0, early: 0, late: 0, lost: 0, standing: 0, false_alarms: 0 };
const HIT: Score = Score { hit: 1, ..MISS };

fn judge(label: Label, reports: &[(Kind, u64, Bounds)]) -> Score {
    let reports: Vec<_> = reports
        .iter()
        .map(|&(kind, frame, bounds)| Report { kind, id: 1, frame, bounds })
        .collect();
    let standing = vec![Standing { frame: 20, until: 50, bounds: THERE }];
    let timing = Timing { frame_rate: 10.0, alarm_after: Duration::from_secs(5) };
    score(
        &reports,
        &Labels {
            events: vec![label],
            standing,
            excused: vec![Excused { bounds: TRACK }],
            motion: None,
        },
        timing,
    )
}

#[test]
fn an_alarm_is_early_on_time_or_late() {
    let at = |frame| judge(BAG, &[(Abandoned, frame, HERE), (Cleared, 510, HERE)]);
    assert_eq!(at(114), Score { false_alarms: 1, ..MISS });
    assert_eq!([at(115), at(250)], [HIT; 2]);
    assert_eq!(at(251), Score { late: 1, ..HIT });
}

#[test]
fn an_object_is_lost_unless_it_is_cleared_as_it_goes() {
    let lost = |label, frame| judge(label, &[(Abandoned, 150, HERE), (Cleared, frame, HERE)]).lost;
    assert_eq!([489, 490, 600, 601].map(|frame| lost(BAG, frame)), [1, 0, 0, 1]);
    assert_eq!(lost(Label { until: None, ..BAG }, 900), 1);
    assert_eq!(judge(BAG, &[(Abandoned, 150, HERE)]).lost, 1);
    assert_eq!(judge(Label { ends_soon_after: true, ..BAG }, &[(Abandoned, 150, HERE)]), HIT);
}

#[test]
fn a_second_alarm_or_one_of_the_wrong_kind_is_false() {
    let taken = Label { kind: Removed, until: None, ..BAG };
    let twice = [(Removed, 100, HERE), (Removed, 120, HERE)];
    assert_eq!(judge(taken, &twice), Score { false_alarms: 1, ..HIT });
    assert_eq!(judge(taken, &[(Abandoned, 150, HERE)]), Score { false_alarms: 1, ..MISS });
}

#[test]
fn alarms_about_someone_standing_are_counted_apart() {
    let reports = [(Abandoned, 200, THERE), (Abandoned, 201, THERE)];
    assert_eq!(judge(BAG, &reports), Score { standing: 1, false_alarms: 1, ..MISS });
}

#[test]
fn an_alarm_is_due_when_the_owner_has_been_away() {
    let attended = Label { alone: Some(300), ..BAG };
    let at = |frame| judge(attended, &[(Abandoned, frame, HERE), (Cleared, 510, HERE)]);
    assert_eq!(
        [269, 270, 450, 451].map(at),
        [Score { early: 1, ..HIT }, HIT, HIT, Score { late: 1, ..HIT }]
    );
}

#[test]
fn alarms_in_an_excused_place_do_not_count() {
    assert_eq!(judge(BAG, &[(Abandoned, 200, Bounds([50.0, 70.0, 40.0, 40.0]))]), MISS);
}

#[test]
fn motion_starts_as_often_as_labelled_or_is_over_in_time() {
    assert!(Motion::Starts(1).is_met_by(&[5], &[]) && !Motion::Starts(1).is_met_by(&[5, 20], &[9]));
    let quiet = Motion::NoneFrom(40);
    assert!(quiet.is_met_by(&[], &[]) && quiet.is_met_by(&[5], &[39]));
    assert!(!quiet.is_met_by(&[5], &[40]) && !quiet.is_met_by(&[5], &[]));
}

#[test]
fn an_optional_object_counts_neither_way() {
    let optional = Label { optional: true, ..BAG };
    assert_eq!(judge(optional, &[(Abandoned, 150, HERE)]), Score::default());
    assert_eq!(judge(optional, &[]), Score::default());
}
