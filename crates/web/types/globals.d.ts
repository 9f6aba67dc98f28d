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

  /** Something that a button and a key both do. */
  interface Action {
    label: string;
    key: string;
    icon?: keyof typeof import("../assets/js/ui/icons.js").ICONS;
    run(): void;
    enabled?(): boolean;
    pressed?(): boolean;
  }

  /** A place in a review: after `ply` moves, or `depth` moves into the line that replaces the last. */
  interface Cursor {
    ply: number;
    depth: number;
    /** Whether that line is the move itself and its refutation. */
    refuting?: boolean;
  }

  /** The part of a review that differs between chess and Go. */
  interface Replay {
    board: Element;
    /** What the game has to add about the position that was drawn last. */
    details: HTMLElement;
    actions: Action[];
    bottom(): Side;
    draw(cursor: Cursor, hints: boolean): void;
  }

  /** What the page lends to a review, and a report has to do without. */
  interface Services {
    positionLink?(position: ChessPosition, ply: number): string;
    score?(position: GoPosition, signal: AbortSignal): Promise<Score>;
  }

  /** One of the page's views. `signal` aborts when the address or the token changes. */
  interface View {
    node: HTMLElement;
    enter(params: URLSearchParams, info: Info, signal: AbortSignal): void;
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
    mistakes: {
      index: number;
      ply: number;
      number: number;
      side: Side;
      move: string;
      best: string | null;
      loss: number;
      lead_loss?: number;
      verdict: Verdict;
    }[];
    rejects: Rejected[];
    warned: number;
    warnings: Rejected[];
  }
}
