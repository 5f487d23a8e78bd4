package setup

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"clarkcant/discovery"
	"clarkcant/internal/sys/files"
)

var releasedClients = []string{"cursor", "codex", "windsurf", "zed", "gemini", "vscode"}

// forEachRelease gives test the files that a release wrote, moved to a home of its own.
func forEachRelease(t *testing.T, test func(u *user, release string)) {
	for _, release := range []string{"57282ab", "a16be1d", "63781da"} {
		t.Run(release, func(t *testing.T) {
			u := newUser(t)
			archive, err := txtar.ParseFile(filepath.Join("testdata", "released-"+release+".txtar"))
			u.must(err)
			// A folder of backups ends in a hash of its file's path. The first two releases also wrote that path down.
			var renames []string
			for _, file := range archive.Files {
				written, oldHash := "/home/user/"+file.Name, hashOf("/home/user/"+file.Name)
				if folder, isPath := strings.CutSuffix(file.Name, "/path!"); isPath {
					written, oldHash = strings.TrimSpace(string(file.Data)), folder[len(folder)-len(oldHash):]
				}
				renames = append(renames, oldHash, hashOf(u.moved(written)))
			}
			for _, file := range archive.Files {
				name := strings.TrimSuffix(strings.NewReplacer(renames...).Replace(file.Name), "!")
				text := regexp.MustCompile(`["']/home/user/(?:\.local/)?(.*?)["']`).ReplaceAllString(string(file.Data), `"HOME/$1"`)
				u.write(u.moved("/home/user/"+name), u.expandHome(text))
			}
			test(u, release)
		})
	}
}

func hashOf(path string) string {
	sum := sha256.Sum256([]byte(path))
	return fmt.Sprintf("%x", sum[:6])
}

func (u *user) moved(path string) string {
	return filepath.Join(u.home, strings.TrimPrefix(strings.TrimPrefix(path, "/home/user/"), ".local/"))
}

// summary says what settings would start the bridge with.
func summary(s *discovery.Settings) string {
	denied := slices.Sorted(slices.Values(s.Get(discovery.KeyDenyTool).Values))
	return fmt.Sprintf("%s %s %v deny%v allow%v %v %v proxy:%v own-roots:%v", s.Address, s.Token.Value(), s.Header["X-Key"], denied,
		s.Get(discovery.KeyAllowTool).Values, s.AnswerWithin, s.Get(discovery.KeyReadOnly).On(), s.ProxyURL, s.TLS.RootCAs != nil)
}

func TestReleasedEntriesWorkBeforeAndAfterAnUpgrade(t *testing.T) {
	forEachRelease(t, func(u *user, release string) {
		const direct = " proxy:<nil> own-roots:false"
		want := map[string]string{
			"cursor":   "http://127.0.0.1:9000 config-token [config-header] deny[stop_all_work] allow[] 30s false" + direct,
			"codex":    "http://127.0.0.1:9000 config-token [config-header] deny[stop_all_work] allow[] 30s true" + direct,
			"windsurf": "http://127.0.0.1:9100 other-token [own-header] deny[stop_all_work] allow[] 30s false" + direct,
			"zed":      "http://127.0.0.1:9100 other-token [] deny[read_inbox stop_all_work] allow[] 30s false" + direct,
			"gemini":   "http://127.0.0.1:9200 folder-token [] deny[stop_all_work] allow[ask_clark] 30s false" + direct,
			"vscode":   "https://node.example.com far-token [] deny[stop_all_work] allow[] 30s false proxy:http://me:proxy-secret@127.0.0.1:3128 own-roots:true",
		}
		if release == "57282ab" {
			want["vscode"] = "https://127.0.0.1:9443 far-token [] deny[stop_all_work] allow[] 30s false proxy:<nil> own-roots:true"
		}
		// The third release gave these a limit to fit their clients' time-outs. An upgrade leaves the shorter one in config.toml.
		ownLimits := map[string]string{}
		if release == "63781da" {
			ownLimits = map[string]string{"zed": "9m30s", "gemini": "59m30s"}
		}
		check := func(when string) {
			for client, settings := range want {
				settings = strings.Replace(settings, "30s", cmp.Or(ownLimits[client], "30s"), 1)
				if got := summary(u.settingsOf(client)); got != settings {
					u.Errorf("%s, %s gets\n%s, want\n%s", when, client, got, settings)
				}
			}
		}
		check("before")
		for _, client := range releasedClients {
			u.install(u.target(client))
			delete(ownLimits, client)
			check("after upgrading " + client)
		}
		if release != "63781da" {
			u.wantNote("no longer reads")
		}
		for _, client := range releasedClients {
			contents, err := u.target(client).Read()
			u.must(err)
			for _, entry := range contents.Entries {
				if parts := entry.given.Only(discovery.OfNode); len(parts) > len(parts[discovery.KeyNode]) {
					u.Errorf("%s of %s still holds %v", entry.Name, client, parts)
				}
			}
		}
		u.must(os.RemoveAll(u.setup().oldSecretsDir()))
		check("without the old secret files")

		for _, client := range releasedClients {
			if change := u.install(u.target(client)); change.Action != Unchanged || change.Wrote != nil {
				u.Errorf("a second install of %s: %+v", client, change)
			}
		}
		u.write(filepath.Join(u.home, "my.token"), "rotated")
		u.wantGets("windsurf", "http://127.0.0.1:9100 rotated [own-header]")
		u.write(filepath.Join(u.home, "node", ".data", "identity.json"), `{"localToken": "rotated"}`)
		u.wantGets("gemini", "http://127.0.0.1:9200 rotated []")
	})
}

func TestReleasedNodes(t *testing.T) {
	forEachRelease(t, func(u *user, release string) {
		if release == "57282ab" {
			return // which had none
		}
		const vps = "http://127.0.0.1:9300 vps-token [vps-header] deny[stop_all_work] allow[] 30s "
		inUse, err := discovery.ResolveInShell(newFlags(), u.setup().Env)
		u.must(err)
		change := u.install(u.target("cursor"), "--node", "vps")
		entry, err := change.Entry.Settings(u.setup().Env)
		u.must(err)
		for want, got := range map[string]*discovery.Settings{
			vps + "false": inUse, vps + "true": entry, "http://127.0.0.1:9200 folder-token []": u.setup("--node", "laptop").Shell,
		} {
			if !strings.HasPrefix(summary(got), want) {
				u.Errorf("got %s, want %s", summary(got), want)
			}
		}
	})
}

func TestReleasedRecordsUndoTheInstall(t *testing.T) {
	for _, upgraded := range [][]string{nil, releasedClients} {
		forEachRelease(t, func(u *user, _ string) {
			for _, client := range upgraded {
				u.install(u.target(client))
			}
			for _, client := range releasedClients {
				if u.uninstall(u.target(client)); client != "cursor" && files.Exists(u.target(client).Path) {
					u.Errorf("the file that install made for %s is left", client)
				}
			}
			u.want(u.target("cursor").Path, "{\n  // Mine.\n  \"mcpServers\": { }\n}\n")
		})
	}
}
