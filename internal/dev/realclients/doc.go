// Package realclients has only tests, behind the build tag realclients. They run
// real MCP clients on the entries that install writes. See docs/clients.md.
package realclients
