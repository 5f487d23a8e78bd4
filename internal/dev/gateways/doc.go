// Package gateways tests the real program behind real Caddy and nginx, which must be installed:
//
//	go test -tags gateways ./internal/dev/gateways
//
// With -tags gateways,soak it also waits out nginx's default time limit.
package gateways
