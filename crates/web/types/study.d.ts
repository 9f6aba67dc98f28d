// The shapes by which the board with its tree, its tabs and its hosts know each other.
import type { MoveTree } from "../assets/js/study/move-tree.js";
import type { Study } from "../assets/js/study/study.js";

declare global {
  /** Something that a button, the menu and a key all do. */
  interface Action {
    label: string;
    key: string;
    icon?: keyof typeof import("../assets/js/ui/icons.js").ICONS;
    run(): void;
    shown?(): boolean;
    enabled?(): boolean;
    pressed?(): boolean;
  }

  interface ChessStart {
    game: "chess";
    diagram: Diagram;
    chess960: boolean;
    notes?: Partial<Notes>;
    /** Of a game from a file: its tags, and its result with what follows it. */
    source?: { tags: string; end: string };
  }

  interface GoStart {
    game: "go";
    setup: GoSetup;
    notes?: Partial<Notes>;
  }

  type Start = ChessStart | GoStart;

  /** A move that may be chosen on a board. */
  type Choice = ChessChoice | { move: string; side: Side };
  type ChessChoice = { uci: string; san: string };

  /** A move with what it leads to, and with whatever the file and the review say of it. */
  type Move = (Step | GoStep) &
    Partial<Notes & Pick<ChessMove, "verdict" | "praise" | "loss" | "number">> &
    Partial<Pick<GoMove, "edits" | "lead_loss">> & {
      line?: Move[];
      reason?: { text: string | null };
      /** What stands before the first move of a variation. */
      opening?: { intro?: string; written?: string; edits?: GoEdit[] };
    };

  type Origin = "game" | "file" | "engine" | "user";

  interface MoveNode {
    parent: MoveNode | null;
    /** The main line's comes first. */
    children: Played[];
    step: Move | null;
    origin: Origin;
    ply: number;
  }

  /** Any node but the start. */
  interface Played extends MoveNode {
    parent: MoveNode;
    step: Move;
  }

  type FlatMove = { parent: number; step: Move; origin: Origin };

  /** An arrow, a ring or a disc. In Go a disc has figures. */
  interface Hint {
    move: string;
    kind: "best" | "other" | "better" | "wrong";
    win?: string;
    lead?: string;
  }

  interface Marks {
    hints?: Hint[];
    score?: Pick<Score, "ownership" | "dead">;
    changed?: string[];
    next?: GoStep;
  }

  interface InputHost<C> {
    play(choice: C, slide: boolean): void;
    /** The pointer has come while the legal moves are not known. */
    want?(): void;
    /** Takes a click on a point of Go for itself, if it answers true. */
    touch?(point: string): boolean;
  }

  interface Surface<C> {
    node: HTMLElement;
    input: { allow(legal: C[] | undefined): void };
    /** `mark` must follow. */
    draw(node: MoveNode, how: { bottom: Side; slide: boolean }): void;
    mark(marks: Marks): void;
  }

  /** The position that a tab is to look at, and what it may do with the board meanwhile. */
  interface Subject {
    game: Game;
    tree: MoveTree;
    node: MoveNode;
    position: AnyPosition;
    isCurrent(): boolean;
    board(): Promise<AnyBoard>;
    play(moves: string[]): void;
    point(hints: Hint[]): void;
    judge(share: number | null, text: string): void;
    /** Says that the tab's settings have changed. */
    changed(): void;
  }

  /** A tab beside the board. */
  interface Pane {
    name: string;
    title: string;
    game?: Game;
    node: HTMLElement;
    /** A look costs so little that it need not wait for the board to rest. */
    isInstant?: boolean;
    look?(subject: Subject): Promise<void>;
    /** Ends a look. The board is at `node` by now. */
    rest?(node: MoveNode): void;
    toggle?(): void;
    best?(): string | undefined;
    settings?(): Params;
    restore?(params: URLSearchParams): void;
  }

  /** A place in a review: after `ply` moves, or `depth` moves into the line that replaces the last. */
  interface Cursor {
    ply: number;
    depth: number;
    /** Whether the line is that move's refutation instead. */
    refuting?: boolean;
  }

  /** What the page lends to a review, and a report has to do without. */
  interface Services {
    board?(game: Game, position: AnyPosition): Promise<AnyBoard>;
    score?(position: AnyPosition, signal: AbortSignal): Promise<Score>;
    judge?(game: Game, position: AnyPosition, move: string, best: string): Promise<Attempt>;
    links?(study: Study): Child[];
    panes?: Pane[];
  }

  /** The reviews of one file, in a report or in the browser. */
  interface Collection {
    game: Game;
    headings: Heading[];
    /** What the link to its overview says. */
    back: string;
    services: Services;
    /** Fires `change` when there are more `headings`. */
    events?: EventTarget;
    hasPuzzles?: boolean;
    hasReports?: boolean;
    review(index: number): Promise<Review>;
    /** The games that Next and Previous go through, if not all. */
    order?(): { index: number }[];
    /** How many games a player has in the input, of which it may hold only some. */
    gamesOf?(player: string): number | undefined;
    lines?(index: number): Promise<FlatMove[] | undefined>;
    keepLines?(index: number, lines: FlatMove[]): void;
    /** Gives these games their `puzzles`, where they lack them. */
    findPuzzles?(
      games: { index: number }[],
      signal: AbortSignal,
      progress: (text: string) => void,
    ): Promise<void>;
  }

  /** An address that is being shown. `signal` aborts when it changes. */
  interface Visitor {
    params: URLSearchParams;
    signal: AbortSignal;
  }
}
