//! The cells of a cut as core, boundary and outside, for a terminal.

use super::text::{clip, harmless};
use crate::base::count;
use crate::reason::{Approximation, Region};
use std::io::{self, Write};

const BAR: usize = 40;
const REGIONS: [(Region, &str, &str); 3] =
    [(Region::Core, "█", "core"), (Region::Boundary, "▒", "boundary"), (Region::Outside, "·", "outside")];

/// A bar in which each region is as long as it has objects, and a line for each with its cells.
pub fn write(out: &mut dyn Write, cells: &Approximation, screen: usize) -> io::Result<()> {
    let within = |region| cells.0.iter().filter(move |cell| cell.region == region);
    let objects = |region| within(region).map(|cell| cell.objects).sum::<usize>();
    let total: usize = cells.0.iter().map(|cell| cell.objects).sum();
    let bar = REGIONS.map(|(region, mark, _)| mark.repeat((objects(region) * BAR).div_ceil(total.max(1))));
    writeln!(out, "{}  {}, accuracy {:.2}", bar.concat(), cells.word(), cells.accuracy())?;
    for (region, mark, name) in REGIONS {
        let names: Vec<String> = within(region).take(screen).map(|cell| cell.name.to_string()).collect();
        let line = format!("{mark} {name:<8} {:>17}  {}", count(objects(region), "object"), names.join(", "));
        writeln!(out, "{}", clip(&harmless(line.trim_end()), screen))?;
    }
    Ok(())
}
