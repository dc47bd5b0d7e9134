// Package system is what a worker needs from its operating system: clocks, resident memory and the placing of threads
// and code. Each part has a file for Linux, and one for the systems that offer less.
package system
