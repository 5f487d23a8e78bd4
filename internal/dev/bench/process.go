package main

import (
	"context"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// command prepares the bridge's process, pointed at s and living in home.
func (b bridge) command(ctx context.Context, s *server, home string) (*exec.Cmd, error) {
	placeholders := strings.NewReplacer("{url}", s.url, "{mcp}", s.url+"/mcp", "{token}", s.token, "{bearer}", "Bearer "+s.token)
	var args []string
	for _, word := range b.words {
		args = append(args, placeholders.Replace(word))
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stderr = s.options.bridgeLog
	cmd.WaitDelay = time.Second
	// Nothing else is inherited, so no proxy or setting of the user's applies.
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + home, "LOCALAPPDATA=" + home,
		"CLARKCANT_URL=" + s.url, "CLARKCANT_TOKEN=" + s.token,
	}
	if s.certificate == nil {
		return cmd, nil
	}
	ca := filepath.Join(home, "ca.pem")
	cmd.Env = append(cmd.Env, "SSL_CERT_FILE="+ca, "NODE_EXTRA_CA_CERTS="+ca)
	return cmd, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.certificate.Raw}), 0o600)
}

// The lines of /proc/PID/status that give resident memory now, at its peak, and
// without the pages of the program's own file.
// The peak from wait4 would not do: it can be the parent's, from before exec.
const (
	currentMemory = "VmRSS:"
	peakMemory    = "VmHWM:"
	privateMemory = "RssAnon:"
)

// megabytes reads one of a process's memory figures.
func megabytes(process *os.Process, line string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	if err != nil {
		return 0, fmt.Errorf("memory figures need Linux: %w", err)
	}
	_, value, _ := strings.Cut(string(status), line)
	var kibibytes float64
	if _, err := fmt.Sscan(value, &kibibytes); err != nil {
		return 0, fmt.Errorf("the bridge has no %s figure, so it has exited: %w", line, err)
	}
	return kibibytes * 1024 / 1e6, nil
}
