// Package e2e tests the embedbench binary as users run it: with real workers, and
// with changes planted in temporary copies of the real engine.
package e2e
