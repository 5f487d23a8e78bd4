package sequences

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// step is a command, or something that the person has just done by hand.
type step struct {
	// args are the command's arguments. Without them, what describes the step.
	args []string
	what string

	// about picks the entries that the step may move or break.
	about func(entryID, entry) bool
	// upgrades picks further entries that must work afterwards, at the node that they had.
	upgrades func(entryID) bool
	// target is the node that those entries must then reach, if the command names one.
	target *node
	// mustSucceed is set if the command has all that it needs.
	mustSucceed bool
	// moves, widens and breaks say what else it may do to them.
	moves, widens, breaks bool
}

func noEntry(entryID, entry) bool    { return false }
func everyEntry(entryID, entry) bool { return true }

func pick[T any](h *home, choices ...T) T { return choices[h.random.IntN(len(choices))] }

func (h *home) oneIn(n int) bool { return h.random.IntN(n) == 0 }

func (h *home) pickClient() string { return pick(h, slices.Sorted(maps.Keys(clientFiles))...) }

func (h *home) pickName() string { return pick(h, append(h.storedNames(), "vps")...) }

// nextSteps returns one step, or several commands to run at the same time.
func (h *home) nextSteps() []step {
	commands := []func() step{h.installAt, h.installAt, h.installNamed, h.uninstall, h.addNode, h.addNode, h.removeNode}
	if h.oneIn(6) {
		return []step{pick(h, commands...)(), pick(h, commands...)(), pick(h, commands...)()}
	}
	alone := []func() step{h.installInPlace, h.installInPlace, h.installInPlace, h.installAll, h.print, h.editConfig, h.editConfig, h.export, h.renew}
	return []step{pick(h, slices.Concat(commands, alone)...)()}
}

// credentials returns flags with all that n needs.
func (h *home) credentials(n *node) []string {
	args := pick(h, []string{"--token", n.token()}, []string{"--token-file", h.tokenFile(n)})
	if n.gatewayKey != "" {
		args = append(args, "--header", "X-Key: "+n.gatewayKey)
	}
	if h.oneIn(2) {
		args = append(args, "--header", n.teamHeader())
	}
	if n.usesTLS() {
		args = append(args, "--ca-file", h.authority())
	}
	return args
}

// install starts a step that is about one client's plain entry.
func (h *home) install(client string) step {
	limit := pick(h, nil, nil, []string{"--read-only"}, []string{"--read-only=false"}, []string{"--deny-tool", "read_inbox"})
	return step{
		args:   append([]string{"install", client}, limit...),
		about:  func(id entryID, _ entry) bool { return id == entryID{client, "clarkcant"} },
		widens: slices.Contains(limit, "--read-only=false"),
	}
}

// withAddress adds a node's address, and its credentials, none or a mistyped token.
func (h *home) withAddress(s step) step {
	s.target = pick(h, h.nodes...)
	s.args = append(s.args, "--url", s.target.server.URL)
	switch h.random.IntN(6) {
	case 0:
		s.args = append(s.args, "--token", "secret-"+s.target.name+"-typo")
	case 1, 2:
		s.mustSucceed = h.isStored(s.target) && h.exported != s.target
	default:
		s.args = append(s.args, h.credentials(s.target)...)
		s.mustSucceed = true
	}
	return s
}

// isStored reports whether some entry shows that a connection to n is stored and works.
func (h *home) isStored(n *node) bool {
	for _, e := range h.entries {
		if e.reaches == n && e.works() {
			return true
		}
	}
	return false
}

func (h *home) installAt() step { return h.withAddress(h.install(h.pickClient())) }

func (h *home) print() step {
	return h.withAddress(step{
		args:   []string{"install", "--print"},
		about:  func(id entryID, _ entry) bool { return id.client == pastedClient },
		widens: true,
	})
}

// installInPlace names no node. It may give a header or the token of the node that the entry has or will get.
func (h *home) installInPlace() step {
	client := h.pickClient()
	s := h.install(client)
	old, exists := h.entries[entryID{client, "clarkcant"}]
	switch {
	case exists:
		s.target = old.reaches
	case h.exported != nil:
		s.target = h.exported
	default:
		s.target = h.configured
	}
	if s.target != nil {
		header := []string{"--header", s.target.teamHeader()}
		s.args = append(s.args, pick(h, nil, header, header, []string{"--token", s.target.token()})...)
	}
	if len(s.args) == 2 {
		s.upgrades = func(id entryID) bool { return id.client == client }
	}
	return s
}

func (h *home) installNamed() step {
	client, name := h.pickClient(), h.pickName()
	s := h.install(client)
	s.args = append(s.args, "--node", name)
	s.moves = true
	s.about = func(id entryID, e entry) bool {
		return id.client == client && (id.name == "clarkcant-"+name || e.node() == name)
	}
	return s
}

func (h *home) installAll() step {
	hasEntry := map[string]bool{}
	for id := range h.entries {
		hasEntry[id.client] = true
	}
	return step{
		args:     []string{"install", "--yes"},
		about:    func(id entryID, _ entry) bool { return !hasEntry[id.client] },
		upgrades: func(id entryID) bool { return id.client != pastedClient },
	}
}

func (h *home) uninstall() step {
	client, name := h.pickClient(), h.pickName()
	s := step{args: []string{"uninstall", client}, mustSucceed: true, breaks: true}
	s.about = func(id entryID, _ entry) bool { return id.client == client }
	if h.oneIn(2) {
		s.args = append(s.args, "--node", name)
		s.about = func(id entryID, e entry) bool {
			return id.client == client && (id.name == "clarkcant-"+name || e.node() == name)
		}
	}
	return s
}

func (h *home) addNode() step {
	name := h.pickName()
	s := step{target: pick(h, h.nodes...), about: func(_ entryID, e entry) bool { return e.node() == name }}
	s.args = append([]string{"node", "add", name, s.target.server.URL}, h.credentials(s.target)...)
	if h.oneIn(2) {
		s.args = append(s.args, "--replace")
		s.mustSucceed = true
	}
	return s
}

func (h *home) removeNode() step {
	name := h.pickName()
	return step{args: []string{"node", "remove", name}, about: func(_ entryID, e entry) bool { return e.node() == name }, breaks: true}
}

const tokenFileLine = "token-file = 'token'"

func (h *home) editConfig() step {
	n := pick(h, h.nodes...)
	return h.configure(n, pick(h, "token = '"+n.token()+"'", tokenFileLine, tokenFileLine))
}

// configure points config.toml at a node, and with it the one token file that it ever names.
func (h *home) configure(n *node, tokenLine string) step {
	lines := []string{"url = '" + n.server.URL + "'", tokenLine}
	if n.gatewayKey != "" {
		lines = append(lines, "header = ['X-Key: "+n.gatewayKey+"']")
	}
	if n.usesTLS() {
		lines = append(lines, "ca-file = '"+h.authority()+"'")
	}
	h.write(filepath.Join(h.configHome, "clarkcant", "config.toml"), strings.Join(lines, "\n"))
	h.write(filepath.Join(h.configHome, "clarkcant", "token"), n.token())
	h.configured = n
	return step{
		what:  fmt.Sprintf("config.toml and its token file are now for %v: %q", n, lines),
		about: func(_ entryID, e entry) bool { return e.node() == "" }, target: n,
	}
}

func (h *home) export() step {
	n := pick(h, append([]*node{nil}, h.nodes...)...)
	h.exported = n
	h.variables = nil
	if n != nil {
		token := pick(h, "CLARKCANT_TOKEN="+n.token(), "CLARKCANT_TOKEN_FILE="+h.tokenFile(n))
		h.variables = []string{"CLARKCANT_URL=" + n.server.URL, token, "SSL_CERT_FILE=" + h.authority()}
		if n.gatewayKey != "" {
			h.variables = append(h.variables, "CLARKCANT_HEADER=X-Key: "+n.gatewayKey)
		}
	}
	return step{what: fmt.Sprintf("the variables are now %q", h.variables), about: noEntry}
}

func (h *home) renew() step {
	n := pick(h, h.nodes...)
	n.renewToken()
	h.write(h.tokenFile(n), n.token())
	return step{what: fmt.Sprintf("%v has a new token", n), about: func(_ entryID, e entry) bool { return e.reaches == n }, breaks: true}
}
