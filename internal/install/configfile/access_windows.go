package configfile

import (
	"errors"
	"io/fs"
	"os"

	"clarkcant/internal/wire/problem"

	"golang.org/x/sys/windows"
)

// copyAccess gives to the access list of the file at path.
func copyAccess(to *os.File, path string, _ fs.FileInfo) error {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(to.Name())
	if err != nil {
		return err
	}
	handle, err := windows.CreateFile(name, windows.WRITE_DAC, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return err
	}
	// SetNamedSecurityInfo would add the folder's entries to the list.
	return errors.Join(windows.SetKernelObjectSecurity(handle, windows.DACL_SECURITY_INFORMATION, descriptor), windows.CloseHandle(handle))
}

func hardLinked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1
}

// OwnedByRoot is false: Windows has no root.
func OwnedByRoot(string) bool { return false }

// Obstacle explains why the system refused to read or write a file, or returns err.
func Obstacle(_ string, err error) error {
	switch {
	case errors.Is(err, windows.ERROR_SHARING_VIOLATION), errors.Is(err, windows.ERROR_LOCK_VIOLATION):
		return problem.Newf("another program has it open").Fixf("Quit the client fully, from its menu or tray icon, and try again")
	case errors.Is(err, fs.ErrPermission):
		return problem.Newf("you may not use it or its folder").Fixf("Check the Security tab of its properties, then try again")
	}
	return err
}
