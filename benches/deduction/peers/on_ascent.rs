//! The workloads in Ascent, with their joins ordered by hand.

use super::Loader;
use crate::workloads::Workload;
use ascent::{Dual, aggregators::count};

/// Defines the same workloads for one of Ascent's two back ends.
macro_rules! workloads {
    ($name:ident, $run:ident) => {
        pub fn $name(workload: Workload, files: &mut Loader) -> usize {
            match workload {
                Workload::Closure => ascent::$run! {
                    relation edge(u32, u32) = files.pairs("edge");
                    relation path(u32, u32);
                    path(x, y) <-- edge(x, y);
                    path(x, z) <-- path(x, y), edge(y, z);
                }.path.len(),
                Workload::SameGeneration => ascent::$run! {
                    relation edge(u32, u32) = files.pairs("edge");
                    relation peer(u32, u32);
                    peer(x, y) <-- edge(p, x), edge(p, y), if x != y;
                    peer(x, y) <-- peer(a, b), edge(a, x), edge(b, y);
                }.peer.len(),
                Workload::PointsTo => ascent::$run! {
                    relation address_of(u32, u32) = files.pairs("address_of");
                    relation assign(u32, u32) = files.pairs("assign");
                    relation load(u32, u32) = files.pairs("load");
                    relation store(u32, u32) = files.pairs("store");
                    relation points_to(u32, u32);
                    points_to(y, x) <-- address_of(y, x);
                    points_to(y, x) <-- points_to(z, x), assign(y, z);
                    points_to(y, w) <-- load(y, x), points_to(x, z), points_to(z, w);
                    points_to(z, w) <-- store(y, x), points_to(y, z), points_to(x, w);
                }.points_to.len(),
                Workload::Alias => ascent::$run! {
                    relation assign(u32, u32) = files.pairs("assign");
                    relation deref(u32, u32) = files.pairs("deref");
                    relation flow(u32, u32);
                    relation memory_alias(u32, u32);
                    relation value_alias(u32, u32);
                    flow(y, x), flow(x, x), flow(y, y), memory_alias(x, x), memory_alias(y, y) <-- assign(y, x);
                    flow(x, y) <-- assign(x, z), memory_alias(z, y);
                    flow(x, y) <-- flow(x, z), flow(z, y);
                    memory_alias(x, w) <-- value_alias(y, z), deref(y, x), deref(z, w);
                    value_alias(x, y) <-- flow(z, x), flow(z, y);
                    value_alias(x, y) <-- flow(z, x), memory_alias(z, w), flow(w, y);
                }.value_alias.len(),
                Workload::Reach => ascent::$run! {
                    relation edge(u32, u32) = files.pairs("edge");
                    relation reached(u32) = files.singles("source");
                    reached(y) <-- reached(x), edge(x, y);
                }.reached.len(),
                Workload::Triangles => ascent::$run! {
                    relation edge(u32, u32) = files.pairs("edge");
                    relation triangle(u32, u32, u32);
                    triangle(a, b, c) <-- edge(a, b), edge(b, c), edge(a, c);
                }.triangle.len(),
                Workload::Routes => ascent::$run! {
                    relation road(u32, u32, u32) = files.triples("road");
                    relation depot(u32) = files.singles("depot");
                    lattice distance(u32, u32, Dual<u32>);
                    relation near(u32, u32);
                    distance(s, s, Dual(0)) <-- depot(s);
                    distance(s, y, Dual(d + w)) <-- distance(s, x, ?Dual(d)), road(x, y, w);
                    near(s, y) <-- distance(s, y, ?Dual(d)), if *d < 300;
                }.near.len(),
                Workload::Liveness => ascent::$run! {
                    relation step(u32, u32) = files.pairs("step");
                    relation defines(u32, u32) = files.pairs("defines");
                    relation live(u32, u32) = files.pairs("uses");
                    live(v, p) <-- live(v, q), step(p, q), !defines(v, p);
                }.live.len(),
                Workload::Access => ascent::$run! {
                    relation belongs(u32, u32) = files.pairs("member");
                    relation subgroup(u32, u32) = files.pairs("subgroup");
                    relation parent(u32, u32) = files.pairs("parent");
                    relation grants(u32, u32) = files.pairs("grants");
                    relation denies(u32, u32) = files.pairs("denies");
                    relation inside(u32, u32);
                    relation granted(u32, u32);
                    relation blocked(u32, u32);
                    relation allowed(u32, u32);
                    relation seen(u32);
                    relation widely_read(u32);
                    belongs(u, p) <-- belongs(u, g), subgroup(g, p);
                    inside(d, f) <-- parent(d, f);
                    inside(d, g) <-- inside(d, f), parent(f, g);
                    granted(u, d) <-- belongs(u, g), grants(g, f), inside(d, f);
                    blocked(u, d) <-- belongs(u, g), denies(g, f), inside(d, f);
                    allowed(u, d), seen(d) <-- granted(u, d), !blocked(u, d);
                    widely_read(d) <-- seen(d), agg n = count() in allowed(_, d), if n > 40;
                }.widely_read.len(),
                Workload::Taxonomy => ascent::$run! {
                    relation hypernym(u32, u32) = files.pairs("hypernym");
                    relation has_part(u32, u32) = files.pairs("has_part");
                    relation is_a(u32, u32);
                    relation part(u32, u32);
                    relation grandparent(u32, u32);
                    relation cousin(u32, u32);
                    relation akin(u32, u32);
                    is_a(x, y) <-- hypernym(x, y);
                    is_a(x, z) <-- is_a(x, y), hypernym(y, z);
                    part(x, p) <-- has_part(x, p);
                    part(x, p) <-- part(y, p), hypernym(x, y);
                    part(x, q) <-- part(x, p), has_part(p, q);
                    grandparent(x, g) <-- hypernym(x, p), hypernym(p, g);
                    cousin(x, y) <-- grandparent(x, g), grandparent(y, g), if x != y;
                    akin(x, y) <-- cousin(x, y), !part(x, y);
                    akin(x, y) <-- part(x, p), is_a(p, y);
                }.akin.len(),
            }
        }
    };
}

workloads!(serial, ascent_run);
workloads!(parallel, ascent_run_par);
