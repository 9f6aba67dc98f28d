// Names for the API's schemas, and the shapes that several modules share.
import type { components } from "./openapi.js";

type Schemas = components["schemas"];

declare global {
  type Side = Schemas["Side"];
  type Share = "first_choice" | "top_three";
  type Verdict = Schemas["Verdict"] | null;
  type Eval = Schemas["Eval"] | Schemas["GoEval"] | null;
  type PositionQuery = Schemas["PositionQuery"];
  type ChessPosition = Schemas["ChessPosition"];
  type GoPosition = Schemas["GoPosition"];
  type Update = Schemas["Update"];
  type Line = Schemas["Line"];
  type Diagram = Schemas["Diagram"];
  type Step = Schemas["Step"];
  type Board = Schemas["Board"];
  type Explanation = Schemas["Explanation"];
  type Score = Schemas["Score"];
  type Player = Schemas["Player"];
  type Heading = Schemas["Heading"];
  type ChessReview = Schemas["ChessReview"];
  type ChessMove = Schemas["ChessMove"];
  type GoReview = Schemas["GoReview"];
  type GoStep = Schemas["GoStep"];
  type GoMove = Schemas["GoMove"];
  type Rejected = Schemas["Rejected"];
  type Progress = Schemas["Progress"];
  type Job = Schemas["Job"];
  type Info = Schemas["Info"];
  type Status = Schemas["Status"];

  type Game = "chess" | "go";
  type Review = ChessReview | GoReview;
  type Limit = Pick<PositionQuery, "nodes" | "depth" | "movetime" | "playouts" | "infinite">;
  type Child = Node | string | null | undefined | false;

  type Params = import("../assets/js/address.js").Params;
  type GoSetup = Schemas["GoSetup"];
  type GoEdit = Schemas["GoEdit"];
  type Notes = Schemas["Notes"];
  type Shape = Schemas["Shape"];
  type Attempt = Schemas["Attempt"];
  type Growth = Schemas["Growth"];
  type TreeQuery = Schemas["TreeQuery"];
  type TreePosition = Schemas["TreePosition"];
  type OpeningTree = Schemas["OpeningTree"];
  type OpeningBranch = Schemas["OpeningBranch"];
  type PlayerReport = Schemas["PlayerReport"];
  type SomeGames = Schemas["ReportGames"];
  type GroupRow = Schemas["ReportRow"];
  type ThemeRow = Schemas["ReportTheme"];
  type Turnout = Schemas["ReportTurnout"];
  type RepeatedMistake = Schemas["RepeatedMistake"];
  type ListedGame = Schemas["ReportGame"];
  type AnyBoard = Board | Schemas["GoBoard"];
  type AnyPosition = ChessPosition & GoPosition;

  /** One of the page's views. `signal` aborts when the address changes. */
  interface View {
    node: HTMLElement;
    enter(params: URLSearchParams, signal: AbortSignal): void;
  }

  interface Mistake {
    index: number;
    ply: number;
    number: number;
    side: Side;
    move: string;
    best: string | null;
    loss: number;
    lead_loss?: number;
    verdict: Schemas["Verdict"];
  }

  /** The data that `analyse -o report.html` writes into the report. */
  interface ReportData {
    game: Game;
    engine: string | null;
    effort: string | null;
    games: number;
    rejected: number;
    limit: number;
    headings: Heading[];
    players: (Omit<Player, "rating" | Share> & Record<Share, number | null> & { games: number })[];
    more_players: boolean;
    exact: boolean;
    mistakes: Mistake[];
    kept: number;
    /** The index of each game that has some, and their number. */
    puzzles: [number, number][] | null;
    rejects: Rejected[];
    warned: number;
    warnings: Rejected[];
  }
}
