package setup

import (
	"slices"

	"clarkcant/discovery"
	"clarkcant/internal/sys/files"
)

// place is where a connection lives: config.toml or a node's file.
type place struct {
	// node is the value of --node that leads an entry there. It is "" for config.toml.
	node     string
	trial    trial
	settings *discovery.Settings
}

func placeTrial(node string, env discovery.Environment) trial {
	flags := discovery.Values{}
	flags.Set(discovery.KeyNode, node)
	return trial{flags, env}
}

// placesAt returns those of the nodes that have the address and can be read.
func placesAt(address string, nodes []string, env discovery.Environment) []place {
	var places []place
	for _, node := range nodes {
		t := placeTrial(node, env)
		if found, _ := t.flags.ResolveAddress(env); found != address {
			continue
		}
		if settings, err := t.flags.Resolve(env); err == nil {
			places = append(places, place{node, t, settings})
		}
	}
	return places
}

// nodesToConsider lists the node that the run names, the entry's own, the default and then all others.
func (s *search) nodesToConsider(old *Entry) []string {
	var nodes []string
	add := func(node string) {
		if !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	if s.request.node != "" {
		add(s.nodeArgument(s.request.node))
	}
	if old != nil && old.given[discovery.KeyNode] != nil {
		add(old.given.Get(discovery.KeyNode))
	}
	add("")
	for _, name := range s.Env.NodeNames() {
		add(s.nodeArgument(name))
	}
	return nodes
}

func (s *search) nodeArgument(node string) string { return s.Env.NodeArgument(node, s.env) }

// choosePlace points the entry at the place that holds its connection, or plans a node for it.
// The only change that it plans for a stored node is a new token in place of one that is refused.
func (s *search) choosePlace(p *plan) error {
	if s.planDataDir(p) {
		return nil
	}
	connection := p.connection.Connection()
	connection.StopFollowing(s.isNotTheEntrysOwn)
	for _, place := range s.places {
		if place.node == "" && s.isForNamedNode() {
			continue
		}
		if place.settings.Holds(connection) {
			p.values.Set(discovery.KeyNode, place.node)
			return nil
		}
		if s.canRenew(place, connection, p.connection) {
			return s.planRenewal(p, place, connection.Token)
		}
	}
	return s.planNewNode(p, connection)
}

// isForNamedNode reports whether the entry has a node in its name, and so must not begin to follow config.toml.
func (s *search) isForNamedNode() bool {
	hadNode := s.before != nil && s.before.Node != ""
	return s.at.hasNodeInName() && (s.request.node != "" || hadNode)
}

// isNotTheEntrysOwn recognises the secret files whose contents are copied: config.toml's token
// file, which follows that file's url, and those that earlier releases made.
func (s *search) isNotTheEntrysOwn(path string) bool {
	return s.isOldSecret(path) || files.Same(path, s.env.ConfiguredTokenFile())
}

func (s *search) canRenew(place place, connection discovery.Connection, tried *chosen) bool {
	if tried.off != nil || place.settings.Node == "" || !place.settings.NeedsOnlyTokenOf(connection) {
		return false
	}
	// A sandbox may have taken the port of a node that is off.
	if isSandbox(tried.Settings) && !isSandbox(place.settings) {
		return false
	}
	return isRefusedToken(s.Probe(place.settings))
}

func (s *search) planRenewal(p *plan, place place, token string) (err error) {
	p.values.Set(discovery.KeyNode, place.node)
	renewed := discovery.Values{discovery.KeyURL: {s.address}, discovery.KeyToken: {token}}
	p.node, err = s.env.PrepareNode(place.settings.Get(discovery.KeyNode).Value(), renewed, false)
	return err
}

func (s *search) planNewNode(p *plan, connection discovery.Connection) error {
	s.followIdentity(connection)
	values, err := connection.Values()
	if err != nil {
		return plainly(err)
	}
	node := s.nodeArgument(s.Env.NameFor(p.connection.Address))
	p.values.Set(discovery.KeyNode, node)
	p.node, err = s.env.PrepareNode(node, values, false)
	if err != nil {
		return err
	}
	if source := copiedFrom(p.connection.Settings); source != "" {
		s.Note("this connection differs from the one in %s, so it is stored as the node %s\nTo give it a new token later, run install again", source, p.node.Node)
	}
	return nil
}

// followIdentity follows this machine's identity.json in place of a copy of its token, which would not outlast a new identity.
func (s *search) followIdentity(connection discovery.Connection) {
	if connection.FollowsToken() {
		return
	}
	plain, err := s.resolve(s.fresh())
	if err == nil && plain.Token.FromIdentity() && plain.Token.Value() == connection.Token {
		connection.Follows.Set(discovery.KeyDataDir, plain.Token.DataDir())
	}
}

// copiedFrom returns the file of the place whose token the settings use, or "".
func copiedFrom(settings *discovery.Settings) string {
	if source := settings.TokenSetting(); source.Source == discovery.File && !settings.Token.FromIdentity() {
		return source.Origin
	}
	return ""
}
