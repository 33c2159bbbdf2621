package importer_test

import (
	"fmt"
	"testing"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

const catalogQuery = `select concat_ws(' ', id, name, price, case when hidden then 'hidden' end) from products`

func catalogFile(name string, price int, hidden bool) string {
	return fmt.Sprintf("productId,productName,price,hidden\nA,%s,%d,%t\n", name, price, hidden)
}

func TestUndoingAnImportOfManyFilesRestoresTheCatalog(t *testing.T) {
	s := newShop(t)
	s.run(request(t, importer.Products, catalogFile("Apron", 9, true)))
	var files []string
	for i := range 40 {
		files = append(files, catalogFile("Wrong", i, false))
	}
	wrong := s.run(request(t, importer.Products, files...)).Imports[0]
	s.expect(catalogQuery, "A Wrong 39")
	must(s.Undo(t.Context(), wrong, ledger.Apply))
	s.expect(catalogQuery, "A Apron 9 hidden")
}

func TestAnUndoPastTheKeptImportsSaysSoAndClearsNothing(t *testing.T) {
	s := newShop(t)
	const imports = facts.ImportsKept + 3
	for i := 1; i <= imports; i++ {
		s.run(request(t, importer.Products, catalogFile("Apron", i, true)))
	}
	for id := imports; id > imports-facts.ImportsKept; id-- {
		if removed := must(s.Undo(t.Context(), id, ledger.Apply)); removed.NotRestored != 0 {
			t.Errorf("undoing import %d: %+v", id, removed)
		}
		s.expect(catalogQuery, fmt.Sprintf("A Apron %d hidden", id-1))
	}
	if removed := must(s.Undo(t.Context(), 3, ledger.Apply)); removed.NotRestored != 1 {
		t.Errorf("undoing the oldest import that is kept: %+v", removed)
	}
	must(s.Undo(t.Context(), 2, ledger.Apply))
	must(s.Undo(t.Context(), 1, ledger.Apply))
	s.expect(catalogQuery, "A Apron 3 hidden")
}

func TestTheMostFrequentNameIsFoundHoweverLateItComes(t *testing.T) {
	s, text := newShop(t), header
	for i := range 300 {
		name := "Apron"
		if i < 200 {
			name = fmt.Sprint("note ", i)
		}
		text += fmt.Sprintf("ORDER_CREATED,2020-02-03,A,%d,1,5,%s\n", i, name)
	}
	s.run(request(t, importer.Events, text))
	s.expect(catalogQuery, "A Apron")
}
