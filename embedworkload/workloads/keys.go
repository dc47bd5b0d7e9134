package workloads

import "strings"

const keyLength = 8

// A keyring hands out string keys that it has never made before. They are cut
// from one string, which costs the collector nothing to scan.
type keyring struct {
	serial int
	text   string
}

func newKeyring(count int) *keyring {
	keys := &keyring{}
	keys.renew(count)
	return keys
}

// renew replaces the keys with count new ones.
func (k *keyring) renew(count int) {
	var text strings.Builder
	text.Grow(count * keyLength)
	var key [keyLength]byte
	for range count {
		for place := range key {
			key[place] = 'a' + byte(k.serial>>(4*place)&15)
		}
		text.Write(key[:])
		k.serial++
	}
	k.text = text.String()
}

func (k *keyring) at(i int) string { return k.text[i*keyLength : (i+1)*keyLength] }
