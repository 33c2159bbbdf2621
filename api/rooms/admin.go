package rooms

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"

	"github.com/shelfrank/shelfrank/internal/waitroom"
)

type roomList struct {
	Rooms []waitroom.Room `json:"rooms"`
}

func (a *API) listRooms(r *http.Request) (roomList, error) {
	rooms, err := a.rooms.List(r.Context())
	return roomList{rooms}, err
}

func (a *API) getRoom(r *http.Request) (waitroom.Room, error) {
	return a.rooms.Get(r.Context(), r.PathValue("room"))
}

func (a *API) putRoom(r *http.Request) (waitroom.Room, error) {
	settings := waitroom.DefaultSettings()
	if err := readBody(r, &settings); err != nil {
		return waitroom.Room{}, err
	}
	return a.rooms.Put(r.Context(), r.PathValue("room"), settings)
}

// patchRoom applies a JSON merge patch: an absent setting stays, and null returns one to its default.
func (a *API) patchRoom(r *http.Request) (waitroom.Room, error) {
	var patch map[string]json.RawMessage
	if err := readBody(r, &patch); err != nil {
		return waitroom.Room{}, err
	}
	return a.rooms.Change(r.Context(), r.PathValue("room"), func(settings *waitroom.Settings) error {
		var fields map[string]json.RawMessage
		current, err := json.Marshal(settings)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(current, &fields); err != nil {
			return err
		}
		for name, value := range patch {
			// The decoder ignores case, so a differently spelled name must replace the stored one too.
			maps.DeleteFunc(fields, func(stored string, _ json.RawMessage) bool { return strings.EqualFold(stored, name) })
			fields[name] = value
		}
		merged, err := json.Marshal(fields)
		if err != nil {
			return err
		}
		*settings = waitroom.DefaultSettings()
		return decode(merged, settings)
	})
}

type deletedRoom struct {
	Room string `json:"room"`
}

func (a *API) deleteRoom(r *http.Request) (deletedRoom, error) {
	name := r.PathValue("room")
	return deletedRoom{name}, a.rooms.Delete(r.Context(), name)
}
