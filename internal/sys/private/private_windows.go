package private

import (
	"errors"
	"io/fs"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// create makes an owner-only file for writing. It fails if path exists.
func create(path string) (*os.File, error) {
	handle, err := createHandle(path)
	if err != nil {
		return nil, &fs.PathError{Op: "create", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

func createHandle(path string) (windows.Handle, error) {
	user, err := currentUser()
	if err != nil {
		return 0, err
	}
	// Full access for the user alone. P keeps the folder's own list out.
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.String() + ")")
	if err != nil {
		return 0, err
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	attributes := windows.SecurityAttributes{SecurityDescriptor: descriptor}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	return windows.CreateFile(name, windows.GENERIC_WRITE, windows.FILE_SHARE_READ, &attributes, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
}

// ReadableByOthers reports whether the file's own permissions let another user read it.
// The system and administrators do not count, since they can read any file.
func ReadableByOthers(path string) (bool, error) {
	user, err := currentUser()
	if err != nil {
		return false, err
	}
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return false, &fs.PathError{Op: "read the access list of", Path: path, Err: err}
	}
	list, _, _ := descriptor.DACL()
	if list == nil {
		return true, nil // no list means no limits
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(list, i, &entry); err != nil {
			return false, err
		}
		const reading = windows.FILE_READ_DATA | windows.GENERIC_READ | windows.GENERIC_ALL
		if entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE || entry.Mask&reading == 0 {
			continue
		}
		who := (*windows.SID)(unsafe.Pointer(&entry.SidStart))
		if !who.Equals(user) && !who.IsWellKnown(windows.WinLocalSystemSid) &&
			!who.IsWellKnown(windows.WinBuiltinAdministratorsSid) && !who.IsWellKnown(windows.WinCreatorOwnerRightsSid) {
			return true, nil
		}
	}
	return false, nil
}

func currentUser() (*windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return user.User.Sid, nil
}

// rename waits for a reader or a virus scanner: Windows cannot replace a file that is open.
func rename(from, to string) error {
	deadline := time.Now().Add(2 * time.Second)
	for {
		err := os.Rename(from, to)
		inUse := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !inUse || time.Now().After(deadline) {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
