// Package sequences has only tests. They run seeded random sequences of the commands that
// set up clients, on the real program, and check these rules after every step:
//
//   - No node has seen another's token or header, and no client's file holds a secret.
//   - An entry that the step was not about reaches the same node as before, with no more tools.
//   - The entry that it was about works, or the command failed and changed nothing.
//
// For a longer run, or to try another build:
//
//	go test ./internal/install/sequences -seeds 200 -program /path/to/clarkcant
package sequences
