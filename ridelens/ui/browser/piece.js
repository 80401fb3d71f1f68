// The entry of the one component. `pieces.py` says which kind of piece it is.

import "./choices.js";
import figure from "./figure.js";
import { fold, screen, showEstimate } from "./screen.js";
import slider from "./slider.js";
import { switchStreets } from "./streets.js";

const KINDS = { figure, fold, screen, slider, estimate: showEstimate, streets: switchStreets };

export default (component) => KINDS[component.data.kind](component);
