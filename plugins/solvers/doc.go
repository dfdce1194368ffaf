// Package solvers holds no code. Each bundled solver is a package below it, and
// its tests are the one suite that holds them all to brute force.
package solvers
