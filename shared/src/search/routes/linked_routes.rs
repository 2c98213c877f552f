//! The search's working plan: linked routes whose edits can be undone, and the best plan seen.
//! No edit costs more than the stops that it touches.

use std::sync::Arc;

use crate::instance::{Cost, DEPOT, Instance, Node, Piece, RouteTotals};
use crate::plan::Plan;

/// A stop, or past the last node a sentinel: one route's own copy of the depot.
pub type Site = usize;
pub type Route = usize;

const UNROUTED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Link {
    previous: u32,
    next: u32,
    route: u32,
    /// The cost of the arc to `next`.
    arc: Cost,
}

pub struct LinkedRoutes {
    pub instance: Arc<Instance>,
    node_count: usize,
    links: Vec<Link>,
    totals: Vec<RouteTotals>,
    length: Cost,
    /// Routes that were empty at the last commit.
    spare: Vec<Route>,
    old_links: Vec<(u32, Link)>,
    old_totals: Vec<(Route, RouteTotals)>,
    old_length: Cost,
    best_next: Vec<u32>,
    /// Sites whose `best_next` may be out of date.
    stale: Vec<u32>,
    is_stale: Vec<bool>,
}

impl LinkedRoutes {
    /// One empty route for each vehicle that could be of use.
    pub fn empty(instance: Arc<Instance>) -> Self {
        let node_count = instance.node_count();
        let routes = instance.limits().vehicles.unwrap_or(usize::MAX).min(instance.stops().len());
        let link = |site: usize| Link {
            previous: site as u32,
            next: site as u32,
            route: site.checked_sub(node_count).map_or(UNROUTED, |route| route as u32),
            arc: 0,
        };
        let links: Vec<_> = (0..node_count + routes).map(link).collect();
        Self {
            instance,
            node_count,
            totals: vec![RouteTotals::default(); routes],
            length: 0,
            spare: (0..routes).rev().collect(),
            old_links: Vec::new(),
            old_totals: Vec::new(),
            old_length: 0,
            best_next: links.iter().map(|link| link.next).collect(),
            stale: Vec::new(),
            is_stale: vec![false; links.len()],
            links,
        }
    }

    #[inline]
    pub fn length(&self) -> Cost {
        self.length
    }

    pub fn route_count(&self) -> usize {
        self.totals.len() - self.spare.len()
    }

    #[inline]
    pub fn sentinel(&self, route: Route) -> Site {
        self.node_count + route
    }

    #[inline]
    pub fn is_stop(&self, site: Site) -> bool {
        site < self.node_count
    }

    #[inline]
    pub fn node(&self, site: Site) -> Node {
        if self.is_stop(site) { site } else { DEPOT }
    }

    #[inline]
    pub fn next(&self, site: Site) -> Site {
        self.links[site].next as Site
    }

    #[inline]
    pub fn previous(&self, site: Site) -> Site {
        self.links[site].previous as Site
    }

    /// The stops from `site` to the end of its route, or back to its start.
    #[inline]
    pub fn stops_from(&self, site: Site, forward: bool) -> impl Iterator<Item = Node> + '_ {
        let step = move |&site: &Site| Some(if forward { self.next(site) } else { self.previous(site) });
        std::iter::successors(Some(site), step).take_while(|&site| self.is_stop(site))
    }

    #[inline(always)]
    pub fn cost(&self, from: Site, to: Site) -> Cost {
        self.instance.cost(self.node(from), self.node(to))
    }

    /// The cost from `site` to the next.
    #[inline]
    pub fn arc(&self, site: Site) -> Cost {
        self.links[site].arc
    }

    #[inline]
    pub fn route_of(&self, site: Site) -> Option<Route> {
        let route = self.links[site].route;
        (route != UNROUTED).then_some(route as Route)
    }

    #[inline]
    pub fn totals(&self, route: Route) -> RouteTotals {
        self.totals[route]
    }

    /// The routes edited since the last commit, each with its totals before that.
    #[inline]
    pub fn edited(&self) -> &[(Route, RouteTotals)] {
        &self.old_totals
    }

    pub fn empty_route(&self) -> Option<Route> {
        let emptied = self.old_totals.iter().map(|&(route, _)| route);
        emptied.chain(self.spare.iter().rev().copied()).find(|&route| self.totals[route].stops == 0)
    }

    /// By how much `insert` would lengthen the route.
    #[inline(always)]
    pub fn detour(&self, piece: &Piece, after: Site) -> Cost {
        let link = &self.links[after];
        let (from, to) = (self.node(after), self.node(link.next as Site));
        self.instance.cost(from, piece.first) + piece.totals.length + self.instance.cost(piece.last, to)
            - link.arc
    }

    pub fn insert(&mut self, piece: Piece, after: Site) {
        if piece.first == piece.last {
            return self.insert_run([piece.first], after);
        }
        let instance = self.instance.clone();
        self.insert_run(instance.stops_of(piece), after);
    }

    #[inline]
    pub fn insert_run(&mut self, stops: impl IntoIterator<Item = Node>, after: Site) {
        let Link { next, route, arc, .. } = self.links[after];
        let (mut last, mut added) = (after, RouteTotals { length: -arc, ..RouteTotals::default() });
        for stop in stops {
            let length = self.connect(last, stop);
            added = added + RouteTotals { load: self.instance.demand(stop), length, stops: 1 };
            self.links[stop].route = route;
            last = stop;
        }
        let closing = self.connect(last, next as Site);
        self.add_to_totals(route as Route, added.longer_by(closing));
    }

    /// Takes out the stops from `first` to `last`, which follow each other on one route.
    pub fn remove(&mut self, first: Site, last: Site) {
        let (before, after) = (self.previous(first), self.next(last));
        let route = self.links[first].route as Route;
        let mut taken = RouteTotals { length: self.links[before].arc, ..RouteTotals::default() };
        let mut stop = first;
        while stop != after {
            let link = self.links[stop];
            taken = taken + RouteTotals { load: self.instance.demand(stop), length: link.arc, stops: 1 };
            self.edit(stop).route = UNROUTED;
            stop = link.next as Site;
        }
        let bridge = RouteTotals { length: self.connect(before, after), ..RouteTotals::default() };
        self.add_to_totals(route, bridge - taken);
    }

    #[inline(always)]
    fn connect(&mut self, from: Site, to: Site) -> Cost {
        let arc = self.cost(from, to);
        let link = self.edit(from);
        (link.next, link.arc) = (to as u32, arc);
        self.edit(to).previous = from as u32;
        arc
    }

    #[inline]
    fn edit(&mut self, site: Site) -> &mut Link {
        self.old_links.push((site as u32, self.links[site]));
        &mut self.links[site]
    }

    #[inline]
    fn add_to_totals(&mut self, route: Route, change: RouteTotals) {
        if self.old_totals.iter().all(|&(edited, _)| edited != route) {
            self.old_totals.push((route, self.totals[route]));
        }
        self.totals[route] = self.totals[route] + change;
        self.length += change.length;
    }

    /// Returns to the plan of the last commit.
    pub fn undo(&mut self) {
        for (site, link) in self.old_links.drain(..).rev() {
            self.links[site as usize] = link;
        }
        for (route, totals) in self.old_totals.drain(..) {
            self.totals[route] = totals;
        }
        self.length = self.old_length;
    }

    pub fn commit(&mut self) {
        for (site, _) in self.old_links.drain(..) {
            if !std::mem::replace(&mut self.is_stale[site as usize], true) {
                self.stale.push(site);
            }
        }
        for (route, before) in self.old_totals.drain(..) {
            if self.totals[route].stops == 0 && before.stops > 0 {
                self.spare.push(route);
            } else if self.totals[route].stops > 0
                && before.stops == 0
                && let Some(at) = self.spare.iter().rposition(|&spare| spare == route)
            {
                self.spare.remove(at);
            }
        }
        self.old_length = self.length;
    }

    /// Makes the committed plan the best one.
    pub fn record_best(&mut self) {
        for site in self.stale.drain(..).map(|site| site as usize) {
            self.best_next[site] = self.links[site].next;
            self.is_stale[site] = false;
        }
    }

    pub fn best(&self) -> Plan {
        let follow = |&site: &Site| Some(self.best_next[site] as Site).filter(|&next| self.is_stop(next));
        let routes = (self.node_count..self.links.len())
            .map(|sentinel| std::iter::successors(follow(&sentinel), follow).collect());
        Plan { routes: routes.filter(|route: &Vec<_>| !route.is_empty()).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::LinkedRoutes;
    use crate::checker::check;
    use crate::random::{below, seeded};
    use crate::testing::random_cvrp;

    fn true_length(routes: &mut LinkedRoutes) -> i64 {
        routes.commit();
        routes.record_best();
        check(&routes.instance, &routes.best()).cost as i64
    }

    #[test]
    fn insertions_and_removals_change_the_length_as_predicted_and_can_be_undone() {
        for seed in 0..40 {
            let (instance, random) = (random_cvrp(seed, 12), &mut seeded(seed, 1));
            let mut routes = LinkedRoutes::empty(instance.clone());
            let mut slots = vec![routes.sentinel(0), routes.sentinel(1)];
            for stop in instance.stops() {
                if routes.route_of(stop).is_none() {
                    let (piece, after) = (instance.piece(stop), slots[below(random, slots.len())]);
                    let predicted = routes.length() + routes.detour(&piece, after);
                    routes.insert(piece, after);
                    assert_eq!((routes.length(), true_length(&mut routes)), (predicted, predicted));
                    slots.push(piece.last);
                }
            }

            let (whole, length) = (routes.best(), routes.length());
            let longest = whole.routes.iter().max_by_key(|route| route.len()).unwrap();
            routes.remove(longest[1], longest[3]);
            routes.undo();
            assert_eq!((true_length(&mut routes), routes.best()), (length, whole.clone()));

            routes.remove(longest[1], longest[3]);
            assert_eq!(instance.stops().filter(|&stop| routes.route_of(stop).is_none()).count(), 3);
            assert_eq!(routes.length(), true_length(&mut routes));
        }
    }
}
