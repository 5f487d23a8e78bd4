package main

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// echoArguments stands in for the binary. .ci/run tries the real one.
const echoArguments = "#!/bin/sh\necho \"started with $*\"\n"

func packed(t *testing.T, goos string) (fs.FS, manifest) {
	t.Helper()
	binary, out := filepath.Join(t.TempDir(), "built"), filepath.Join(t.TempDir(), "out.mcpb")
	if err := os.WriteFile(binary, []byte(echoArguments), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := pack(binary, goos, "1.2.3", out); err != nil {
		t.Fatal(err)
	}
	bundle, err := zip.OpenReader(out)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { bundle.Close() })
	data, err := fs.ReadFile(bundle, "manifest.json")
	if err != nil {
		t.Fatal(err)
	}
	var m manifest
	if err := json.Unmarshal(data, &m); err != nil {
		t.Fatal(err)
	}
	return bundle, m
}

func TestBundleHoldsTheBinaryForItsSystem(t *testing.T) {
	for _, want := range []struct{ goos, platform, entryPoint, command string }{
		{"linux", "linux", "clarkcant", "/bin/sh"},
		{"darwin", "darwin", "clarkcant", "/bin/sh"},
		{"windows", "win32", "clarkcant.exe", "${__dirname}/clarkcant.exe"},
	} {
		t.Run(want.goos, func(t *testing.T) {
			bundle, m := packed(t, want.goos)
			if m.Version != "1.2.3" || m.Server.EntryPoint != want.entryPoint || m.Server.Launch.Command != want.command ||
				!slices.Equal(m.Compatibility.Platforms, []string{want.platform}) {
				t.Errorf("got %+v, want %+v", m, want)
			}
			info, err := fs.Stat(bundle, want.entryPoint)
			if err != nil || info.Mode() != 0o755 {
				t.Errorf("the binary is stored as %v, error %v", info, err)
			}
		})
	}
}

func TestCommandWorksWithoutTheRunBit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no run bit")
	}
	bundle, m := packed(t, "darwin")
	dir := filepath.Join(t.TempDir(), `Claude Extensions`, `it's "$HOME"; false`)
	if err := os.CopyFS(dir, bundle); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(filepath.Join(dir, m.Server.EntryPoint), 0o600); err != nil {
		t.Fatal(err)
	}

	command := exec.Command(m.Server.Launch.Command)
	for _, arg := range m.Server.Launch.Args {
		command.Args = append(command.Args, strings.ReplaceAll(arg, "${__dirname}", dir))
	}
	command.Env = []string{"PATH=" + t.TempDir()}
	if out, err := command.CombinedOutput(); err != nil || string(out) != "started with mcp\n" {
		t.Errorf("got %q, error %v", out, err)
	}
}

func TestBadArgumentsWriteNothing(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.mcpb")
	for _, bad := range []struct{ binary, goos, version, cause string }{
		{"main.go", "plan9", "1.2.3", "plan9"},
		{"main.go", "linux", "", "-version"},
		{"missing", "linux", "1.2.3", "missing"},
	} {
		if err := pack(bad.binary, bad.goos, bad.version, out); err == nil || !strings.Contains(err.Error(), bad.cause) {
			t.Errorf("%+v: got error %v", bad, err)
		}
		if _, err := os.Stat(out); err == nil {
			t.Errorf("%+v: a bundle was written", bad)
		}
	}
}
