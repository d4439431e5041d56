// Unpacks the page, then starts its parts. They talk only through the state.
import { startCell } from "cell";
import { data, unpack } from "data";
import { startFilter } from "filter";
import { startGestures } from "gestures";
import { startLegend } from "legend";
import { startMap } from "map";
import { startOverlay } from "overlay";
import { startSearch } from "search";
import { startSelection } from "selection";
import { drawAll, update } from "state";
import { startSummary } from "summary";
import { startTable } from "table";

await unpack();
update({ coloring: data.colorings[0], cut: data.cuts[0], map: data.maps[0] });
startSummary();
startTable();
startLegend();
startFilter();
startSearch();
startCell();
startSelection();
startMap();
startOverlay();
startGestures();
// After Back, a browser may have put its own memory of the controls into them.
addEventListener("pageshow", drawAll);
document.body.dataset.ready = performance.now();
