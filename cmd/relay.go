package cmd

import (
	"context"
	"io"
	"time"

	"clarkcant/bridge"
	"clarkcant/bridge/assist"
	"clarkcant/discovery"
	"clarkcant/transport"
)

// relayOptions shape one session of the bridge.
type relayOptions struct {
	in           io.Reader
	out          io.Writer
	bridge       bridge.Bridge // but for its Handler and Log
	assist       string
	answerWithin time.Duration
}

// relay puts bridge, assist and transport together and runs one session. It closes client.
func (a *app) relay(ctx context.Context, client *transport.Client, options relayOptions) error {
	defer client.Close()
	log := func(line string) { a.notef("%s", client.Redact(line)) }
	node := transport.NewMCP(client)
	defer node.Close(ctx)

	helper := assist.New(node, assist.Options{
		Patience: patience(options.assist, options.answerWithin), Always: options.assist == discovery.AssistOn,
		Version: currentVersion(), Log: log,
	})
	defer helper.Close()
	options.bridge.Handler, options.bridge.Log = helper, log
	return options.bridge.Run(ctx, options.in, options.out)
}

// patience says which clients are assisted, and how soon each needs an answer.
func patience(mode string, within time.Duration) func(clientName string) (time.Duration, bool) {
	return func(clientName string) (time.Duration, bool) {
		limit, known := assist.Patience(clientName)
		switch {
		case mode == discovery.AssistOff:
			return 0, false
		case within > 0:
			return within, true
		case mode == discovery.AssistOn && !known:
			return assist.DefaultLimit, true
		}
		return limit, known
	}
}
