package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

const usage = `Usage: go run ./internal/dev/bench [flags] 'NAME=COMMAND ARGS' ...

The first bridge, or the first few with -ours, is compared with the best of the
others. Each command is split at spaces, and these are replaced:

  {url}  the server's address     {token}   its token
  {mcp}  its MCP endpoint         {bearer}  "Bearer" and the token

A bridge's environment holds PATH, a scratch HOME, CLARKCANT_URL and
CLARKCANT_TOKEN; over https, also SSL_CERT_FILE and NODE_EXTRA_CA_CERTS. Memory is
read from /proc, so those figures need Linux.

Example: go run ./internal/dev/bench -ours 2 'relay=./clarkcant mcp --assist=off' \
    'assist=./clarkcant mcp --assist=on' 'other=./other {mcp} --header Authorization:{bearer}'

Flags:
`

// bridge is a program under measurement.
type bridge struct {
	name  string
	words []string
}

type options struct {
	bridges  []bridge
	ours     int // how many of the first bridges are compared with the rest
	figures  []string
	rounds   int
	duration time.Duration
	pace     time.Duration
	// bridgeLog gets the bridges' stderr; nil discards it at no cost to them.
	bridgeLog io.Writer

	// What the client sends.
	client           string
	inFlight, batch  int
	textSize         int
	newConversations bool
	conversations    int
	multiLine, utf16 bool

	// How the server answers.
	answerSize, largeSize int
	eventStream, https    bool
	writeSize             int
}

func (o *options) wants(f figure) bool { return slices.Contains(o.figures, f.name) }

// parseOptions reads the command line. It prints what is wrong with it to stderr.
func parseOptions(args []string, stderr io.Writer) (*options, error) {
	var known []string
	for _, f := range allFigures() {
		known = append(known, f.name)
	}
	o := &options{}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	figures := flags.String("figures", strings.Join(known, ","), "the figures to measure")
	showLog := flags.Bool("stderr", false, "show what the bridges write to stderr")
	flags.IntVar(&o.ours, "ours", 1, "how many of the first bridges to compare with the rest")
	flags.DurationVar(&o.pace, "pace", 2*time.Second, "the pause before each call of the remote figure")
	flags.IntVar(&o.rounds, "rounds", 5, "how often to measure each figure")
	flags.DurationVar(&o.duration, "duration", time.Second, "how long each timing runs")
	flags.StringVar(&o.client, "client", "bench", "the client's name in initialize")
	flags.IntVar(&o.inFlight, "in-flight", 32, "messages in flight for calls and cpu")
	flags.IntVar(&o.batch, "batch", 1, "calls in each message; more than one makes it a batch")
	flags.IntVar(&o.textSize, "text-size", 40, "bytes of text in each call")
	flags.BoolVar(&o.newConversations, "new", false, "call without a conversation id")
	flags.IntVar(&o.conversations, "conversations", 0, "spread the calls over this many conversations, whose logs grow (0: an empty one for each call)")
	flags.BoolVar(&o.multiLine, "multi-line", false, "spread each call over several lines")
	flags.BoolVar(&o.utf16, "utf16", false, "write UTF-16 with a byte-order mark")
	flags.IntVar(&o.answerSize, "size", 1000, "bytes of text in an answer")
	flags.IntVar(&o.largeSize, "large-size", 8_000_000, "bytes of text in a large answer")
	flags.BoolVar(&o.eventStream, "event-stream", false, "answer with an event stream")
	flags.IntVar(&o.writeSize, "write-size", 0, "send answers in writes of this many bytes (0: whole)")
	flags.BoolVar(&o.https, "https", false, "serve over TLS")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if *showLog {
		o.bridgeLog = stderr
	}
	o.figures = strings.Split(*figures, ",")
	err := errors.Join(o.addBridges(flags.Args()), o.check(known))
	if err != nil {
		fmt.Fprintf(stderr, "bench: %v\nRun it with -h for help.\n", err)
	}
	return o, err
}

func (o *options) addBridges(args []string) error {
	if len(args) == 0 {
		return errors.New("name at least one bridge, such as 'ours=./clarkcant mcp'")
	}
	for _, arg := range args {
		name, command, _ := strings.Cut(arg, "=")
		b := bridge{name, strings.Fields(command)}
		if len(b.words) == 0 || strings.HasPrefix(name, "-") {
			return fmt.Errorf("%q is not NAME=COMMAND; flags go before the bridges", arg)
		}
		if slices.ContainsFunc(o.bridges, func(other bridge) bool { return other.name == name }) {
			return fmt.Errorf("two bridges are named %q", name)
		}
		o.bridges = append(o.bridges, b)
	}
	return nil
}

func (o *options) check(knownFigures []string) error {
	for _, name := range o.figures {
		if !slices.Contains(knownFigures, name) {
			return fmt.Errorf("no figure is named %q; choose from %s", name, strings.Join(knownFigures, ", "))
		}
	}
	if min(o.ours, o.rounds, o.inFlight, o.batch, o.textSize, o.answerSize, o.largeSize) < 1 || o.duration <= 0 || min(o.writeSize, o.conversations) < 0 {
		return errors.New("counts, sizes and the duration must be more than zero")
	}
	return nil
}
