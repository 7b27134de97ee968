package web

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"

	"headroom/views"
)

// argonCost is argon2id's effort. A hash records its own, so it can be raised without locking anyone out.
type argonCost struct {
	memoryKiB, passes uint32
	lanes             uint8
}

// The second choice that RFC 9106 recommends.
var passwordCost = argonCost{memoryKiB: 64 << 10, passes: 3, lanes: 4}

const costFormat = "m=%d,t=%d,p=%d"

// hashing bounds the memory that simultaneous sign-ins take.
var hashing = make(chan struct{}, 2)

func (cost argonCost) hash(password string, salt []byte) string {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	key := argon2.IDKey([]byte(password), salt, cost.passes, cost.memoryKiB, cost.lanes, 32)
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s",
		argon2.Version, cost.memoryKiB, cost.passes, cost.lanes, base64.RawStdEncoding.EncodeToString(salt), base64.RawStdEncoding.EncodeToString(key))
}

func hashPassword(password string) string { return passwordCost.hash(password, []byte(rand.Text())) }

// passwordMatches takes as long without a stored hash as with one, so that timing does not tell which names exist.
func passwordMatches(password, stored string) bool {
	cost, salt := passwordCost, []byte("no such user")
	if parts := strings.Split(stored, "$"); len(parts) == 6 {
		// Damage in either part makes the comparison fail.
		_, _ = fmt.Sscanf(parts[3], costFormat, &cost.memoryKiB, &cost.passes, &cost.lanes)
		salt, _ = base64.RawStdEncoding.DecodeString(parts[4])
	}
	return subtle.ConstantTimeCompare([]byte(cost.hash(password, salt)), []byte(stored)) == 1
}

func checkNewPassword(password string) error {
	if utf8.RuneCountInString(password) < views.MinPasswordLength {
		return refuse(http.StatusUnprocessableEntity, fmt.Sprintf("A password needs at least %d characters.", views.MinPasswordLength), "")
	}
	return nil
}
