package annotation

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// The layout of a dBASE file, which holds a shapefile's attributes.
const (
	dbfBlockSize = 32 // of the header, and of each field's description
	dbfNameSize  = 11
	dbfTypeAt    = 11
	dbfWidthAt   = 16
	dbfDriverAt  = 29
	dbfFieldsEnd = '\r'
	dbfDeleted   = '*'
)

var errDBFDamaged = errors.New("its .dbf file is cut short or damaged; export the layer again")

// parseDBF returns nil for a record that is deleted.
func parseDBF(file []byte, codePage string) (fields []string, records []map[string]string, err error) {
	if len(file) < dbfBlockSize {
		return nil, nil, errDBFDamaged
	}
	count, start, size := int(binary.LittleEndian.Uint32(file[4:])), int(binary.LittleEndian.Uint16(file[8:])), int(binary.LittleEndian.Uint16(file[10:]))
	if size == 0 || start+count*size > len(file) {
		return nil, nil, errDBFDamaged
	}
	codePage = cmp.Or(strings.Trim(codePage, "\ufeff \r\n"), driverCodePages[file[dbfDriverAt]])
	decode := textDecoder(codePage)
	var descriptions [][]byte
	for at := dbfBlockSize; at+dbfBlockSize <= start && file[at] != dbfFieldsEnd; at += dbfBlockSize {
		name, _, _ := bytes.Cut(file[at:][:dbfNameSize], []byte{0})
		fields, descriptions = append(fields, decode(name)), append(descriptions, file[at:])
	}
	records = make([]map[string]string, count)
	for i := range records {
		record := file[start+i*size:][:size]
		if record[0] == dbfDeleted {
			continue
		}
		records[i], record = make(map[string]string, len(fields)), record[1:]
		for field, description := range descriptions {
			width := int(description[dbfWidthAt])
			if width > len(record) {
				return nil, nil, fmt.Errorf("%w (field %s)", errDBFDamaged, fields[field])
			}
			text := decode(bytes.Trim(record[:width], " \x00"))
			if kind := description[dbfTypeAt]; kind == 'N' || kind == 'F' {
				text = numberText(strings.Trim(text, "*")) // stars stand for no number
			}
			records[i][fields[field]], record = text, record[width:]
		}
	}
	return fields, records, nil
}

// driverCodePages are what the header's language driver means, in the files that have no .cpg.
var driverCodePages = map[byte]string{
	0x01: "437", 0x02: "850", 0x13: "932", 0x26: "866", 0x4d: "936", 0x4e: "949", 0x4f: "950", 0x64: "852", 0x65: "866",
	0x78: "950", 0x79: "949", 0x7a: "936", 0x7b: "932", 0x7c: "874", 0xc8: "1250", 0xc9: "1251", 0xca: "1254", 0xcb: "1253", 0xcc: "1257",
}

// textDecoder follows a code page. Without one that is known, it takes text for UTF-8 if it can be, and otherwise for Western European.
func textDecoder(codePage string) func([]byte) string {
	stated, western := encodingOf(codePage), encodingOf("1252")
	return func(stored []byte) string {
		if stated == nil && utf8.Valid(stored) {
			return string(stored)
		}
		text, _ := cmp.Or(stated, western).NewDecoder().Bytes(stored) // what cannot be decoded is replaced
		return string(text)
	}
}

// encodingOf takes the spellings of ArcGIS and QGIS, such as 1251, ANSI 1251, CP1251, 88591 and UTF-8. It is nil for others.
func encodingOf(codePage string) encoding.Encoding {
	named := map[string]string{"932": "Shift_JIS", "SJIS": "Shift_JIS", "936": "GBK", "GB2312": "GBK", "949": "EUC-KR", "950": "Big5"}
	number := strings.ToUpper(codePage)
	for _, prefix := range []string{"ANSI ", "OEM ", "CP", "ISO ", "8859"} {
		number = strings.TrimPrefix(number, prefix)
	}
	for _, name := range []string{named[number], codePage, "windows-" + number, "IBM" + number, "ISO-8859-" + strings.TrimPrefix(number, "-")} {
		if found, _ := ianaindex.IANA.Encoding(name); found != nil { // an unknown name gives none
			return found
		}
	}
	return nil
}
