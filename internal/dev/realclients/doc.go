// Package realclients has only tests, behind the build tag realclients. They run
// real MCP clients on the entries that install writes, with a scripted model and
// no network but loopback:
//
//	REAL_CLIENTS_DIR=~/.cache/real-clients go test -tags realclients -v -timeout 30m ./internal/dev/realclients
//
// They need micromamba, and Debian's iproute2, tmux, xvfb, xauth, mesa-vulkan-drivers and
// chromium. The folder keeps the downloads; delete it to get the newest versions.
package realclients
