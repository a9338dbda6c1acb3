//! A deterministic fixed-point ricochet shooter simulation, without std.
