package setup

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clarkcant/discovery"
	"clarkcant/internal/wire/problem"
	"clarkcant/internal/wire/rpc"
)

// Probe reports whether the settings reach a ClarkCant node that takes their
// token. It sends the token to nothing else. Its errors are *rpc.Fault.
type Probe func(*discovery.Settings) error

// NodeIsOff reports whether a probe's error may pass once the node is started.
func NodeIsOff(err error) bool { return rpc.IsFault(err, rpc.NotSent) && !rpc.AsFault(err).Lasting }

// isOldSecret recognises the token, header and proxy files that earlier releases made for entries.
func (s *Setup) isOldSecret(path string) bool { return filepath.Dir(path) == s.oldSecretsDir() }

func (s *Setup) oldSecretsDir() string { return filepath.Join(s.stateDir(), "nodes") }

// dropCopies reads the secret files of an earlier release, and leaves out a token that is
// only a copy of this machine's, which would not follow a new identity.
func (s *Setup) dropCopies(p *plan) (err error) {
	if p.values, err = p.values.WithFilesRead(s.isOldSecret); err != nil || p.values[discovery.KeyToken] == nil {
		return plainly(err)
	}
	without := p.values.Without(discovery.IsToken)
	if plain, err := without.Resolve(p.env); err == nil && plain.Token.FromIdentity() && tokenOf(plain) == tokenOf(p.settings) {
		p.values, p.settings = without, plain
	}
	return nil
}

// moveSecrets gives an entry that has a secret a named node, which all entries for that address share.
func (s *Setup) moveSecrets(p *plan) error {
	if !holdsSecret(p.values) {
		return nil
	}
	name, connection := p.values.Get(discovery.KeyNode), p.values.Without(ofSession)
	if p.settings.Node == "" {
		// A named node takes nothing from config.toml or an envFile, so it gets a copy of what counted there.
		name = s.Env.NodeArgument(s.Env.NameFor(p.settings.Address))
		connection = p.settings.From(discovery.File).With(p.settings.From(discovery.Variable)).Without(ofSession).With(connection)
	}
	p.values = p.values.Without(discovery.OfNode).With(discovery.Values{discovery.KeyNode: {name}})

	// The user's own token file or data folder stays an argument, where no other entry's token can replace it.
	token := p.settings.Token
	switch {
	case connection[discovery.KeyToken] != nil:
		token = discovery.FixedToken(tokenOf(p.settings), s.originOf(tokenOf(p.settings)))
	case token.FromIdentity() && (p.settings.Node == "" || connection[discovery.KeyDataDir] != nil):
		p.values[discovery.KeyDataDir] = []string{filepath.Dir(token.File)}
	case connection[discovery.KeyTokenFile] != nil:
		p.values[discovery.KeyTokenFile] = connection[discovery.KeyTokenFile]
	case p.settings.Node == "":
		token = nil // the stored node may have one
	}
	for _, key := range []string{discovery.KeyNode, discovery.KeyTokenFile, discovery.KeyDataDir} {
		delete(connection, key)
	}
	connection[discovery.KeyURL] = []string{p.settings.Address.String()}
	node, err := p.env.PrepareNode(name, connection, false)
	if err != nil {
		return err
	}
	if node.Changed() {
		p.node = node
	}
	// Errors speak of these settings as the user gave them, since the node is not stored yet.
	p.settings = node.Settings
	p.settings.Node, p.settings.Token = "", cmp.Or(token, node.Token)
	return nil
}

func (s *Setup) originOf(token string) string {
	if token == tokenOf(s.Shell) {
		return s.Shell.Token.Origin
	}
	return "the entry"
}

func holdsSecret(values discovery.Values) bool {
	proxyLogin := strings.Contains(values.Get(discovery.KeyProxy), "@")
	return values[discovery.KeyToken] != nil || len(values[discovery.KeyHeader]) > 0 || proxyLogin
}

// checkCredentials lets a credential be stored only if the node accepts it or is off, and
// lets it replace another only if the node accepts it.
func (s *Setup) checkCredentials(p *plan) error {
	// The node may not have written its identity yet.
	if _, err := p.settings.Token.Get(""); err != nil && !p.settings.Token.FromIdentity() {
		return problem.Wrapf(err, "there is no token for %s: ", p.settings.Address).Fixf("Pass --token-file; `clarkcant doctor` checks your settings")
	}
	replaces := p.node != nil && p.node.Stored != nil || losesCredential(p.before, p.settings)
	if p.node == nil && !replaces {
		return nil
	}
	switch err := s.Probe(p.settings); {
	case NodeIsOff(err) && replaces:
		return problem.Wrapf(err, "what is stored for this node is replaced only by settings that it accepts: ").
			Fixf("Start the node, or check the way to it, and run this again")
	case NodeIsOff(err):
		return s.interruption()
	default:
		return err
	}
}

// losesCredential reports whether after lacks a token or a header that before had for the same node.
func losesCredential(before, after *discovery.Settings) bool {
	if before == nil || before.Address.String() != after.Address.String() || tokenOf(before) == "" {
		return false
	}
	for name, values := range before.Header {
		if !slices.Equal(after.Header[name], values) {
			return true
		}
	}
	return tokenOf(before) != tokenOf(after)
}

// store writes what the entry needs outside its own file, and returns the paths.
func (s *Setup) store(p *plan) (wrote []string, err error) {
	if p.node != nil {
		if !s.DryRun {
			if err := p.node.Save(); err != nil {
				return nil, problem.Wrapf(explain(err), "%s cannot be written: ", p.node.Path)
			}
		}
		wrote = append(wrote, p.node.Path)
	}
	if p.dataDir != "" {
		if err := s.saveDataDir(p.dataDir); err != nil {
			s.Note("%s was left alone: %v\nFor the shell, set data-dir there by hand", s.Env.ConfigFile(), err)
		} else {
			wrote = append(wrote, s.Env.ConfigFile())
		}
	}
	return wrote, nil
}

// noteOldSecrets says that an entry's files from an earlier release stay. Other entries may name them, wherever those are.
func (s *Setup) noteOldSecrets(old *Entry) {
	if slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(old.given))...), s.isOldSecret) {
		s.Note("the entry no longer reads %s\nDelete that folder once your other entries are upgraded or removed", s.oldSecretsDir())
	}
}
