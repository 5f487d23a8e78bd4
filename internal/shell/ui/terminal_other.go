//go:build !windows

package ui

import "os"

func acceptsEscapes(*os.File) bool { return true }
