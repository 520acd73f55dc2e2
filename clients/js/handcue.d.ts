// The manual's WebSocket page explains each field of a message.

export type Side = "left" | "right";
export type Fingers = "one" | "whole";
export type Point = [x: number, y: number, z: number];

interface Sighting {
  source: string;
  track: number;
  hand: Side;
  t: number;
  time: number;
}

export interface Gesture extends Sighting {
  type: "gesture";
  id: number;
  label: string;
  fingers: Fingers | null;
  confidence: number;
  start: number;
  end: number;
}

export interface Hand extends Sighting {
  type: "hand";
  joints: Point[];
  distance: number | null;
  /** Smoothed, from 0 to 1 as on a screen that the performer faces. */
  pointer: [x: number, y: number];
  /** From 0 for open to 1 for closed. */
  pinch: number;
}

/** Follows a built-in gesture, with its `track` and `t`. */
export interface Probabilities extends Sighting {
  type: "probabilities";
  label: string;
  probabilities: Record<string, number>;
}

/** A frame has been recognised. */
export interface FrameReport {
  type: "frame";
  source: string;
  number: number;
  t: number;
  hands: number;
  latency_ms: number;
}

export interface Presence extends Sighting {
  type: "enter" | "leave";
}

export interface Status {
  type: "status";
  source: string;
  state: "waiting" | "streaming" | "ended";
  message: string;
  time: number;
}

/** The first message of each connection. */
export interface Hello {
  type: "hello";
  protocol: number;
  epoch: string;
  labels: string[];
  device: string;
  camera: Status | null;
  cameras: Status[];
  after: number;
  time: number;
}

export interface Labels {
  type: "labels";
  labels: string[];
}

/** Gestures were missed while the connection was down, or the service restarted. */
export interface Gap {
  type: "gap";
  restarted: boolean;
  missed: number;
}

/** From the client itself, once for each outage. It keeps trying, and a `hello` ends the outage. */
export interface Disconnected {
  type: "disconnected";
  reason: string;
}

/** Part of a stream was refused. */
export interface Problem {
  type: "error";
  message: string;
  retry: boolean;
}

/** What comes of a source's frames. */
export type Seen = Gesture | Probabilities | Hand | Presence | FrameReport;
export type Message = Seen | Status | Hello | Labels | Gap | Disconnected;

export interface Verdict {
  label: string;
  fingers: Fingers | null;
  confidence: number;
  /** False if the clip is more likely no gesture at all. */
  gesture: boolean;
  probabilities: Record<string, number>;
  members: string[];
}

export interface Advice {
  kind: "few" | "disagree" | "alike";
  message: string;
  /** Those that are unlike the others, counted from 1. */
  examples: number[];
  /** The gesture that it is too like. */
  like: string | null;
}

export interface Taught {
  name: string;
  kind: "movement" | "pose";
  examples: number;
  /** Only from `teach`. The gesture is kept despite them. */
  warnings: Advice[];
}

export interface Gestures {
  labels: string[];
  taught: Taught[];
  /** A line for each stored file that is skipped. */
  problems: string[];
}

/** What the synthetic hand will do next. */
export interface Programme {
  waiting: string[];
  touring: boolean;
}

export interface Filter {
  labels?: string | string[];
  hand?: Side;
  sources?: string[];
  minConfidence?: number;
  /** Older gestures are dropped. 2 by default; `Infinity` keeps all that the service still has. */
  maxAgeS?: number;
  /** Gets the refusal that ends a subscription. By default it is an unhandled rejection. */
  onError?(error: HandcueError): void;
}

export interface ViewOptions {
  mirrored?: boolean;
  turn?: 0 | 90 | 180 | 270;
  tiltDeg?: number;
  nearM?: number;
  farM?: number;
  rectangle?: [left: number, top: number, right: number, bottom: number];
}

export interface Tuning {
  sensitivity?: number;
  labels?: string[];
  poses?: boolean;
}

export interface FileOptions extends ViewOptions {
  /** The file's name, if it is given as bytes. A name can tell the layout. */
  name?: string;
  layout?: "mediapipe" | "camera" | "dhg";
  side?: Side;
  size?: `${number}x${number}`;
  fps?: number;
  tracker?: "tuned" | "mediapipe";
}

export interface Header {
  layout: "mediapipe" | "camera" | "dhg" | "image";
  width?: number;
  height?: number;
  mirrored?: boolean;
  turn?: 0 | 90 | 180 | 270;
  tilt_deg?: number;
  side?: Side;
  publish?: boolean;
}

export type Frame = { t: number; hands: { joints: number[][]; side?: Side }[] } | { t: number; image: string };

export interface Subscription {
  close(): void;
}

export interface Stream {
  /** Bytes not yet sent. Skip a live frame while it is above 0. */
  readonly bufferedAmount: number;
  /** Resolves after `end`, and rejects if the stream breaks off. */
  readonly closed: Promise<void>;
  /** A frame, or the line of a recording that holds it. */
  send(frame: Frame | string): void;
  /** Settles a pending gesture, and resolves after the last event. */
  end(): Promise<void>;
}

export class HandcueError extends Error {
  /** Whether the service is only away or full. */
  retry: boolean;
}

/** A file's content. A string is content too, and not a path. */
export type Content = Blob | ArrayBuffer | ArrayBufferView | string;

export class Handcue {
  /** The address is http://localhost:8722 by default. */
  constructor(url?: string | URL, options?: { token?: string });

  /** These types, with `hello`, `gap` and `disconnected`. It reconnects and resumes until it is closed. */
  subscribe(
    filter: Filter & { types?: (Seen | Status | Labels)["type"][] },
    listener: (message: Message) => void,
  ): Subscription;

  onGesture(listener: (gesture: Gesture) => void): Subscription;
  onGesture(
    wanted: string | string[] | (Filter & { onGap?(gap: Gap): void }),
    listener: (gesture: Gesture) => void,
  ): Subscription;

  onHand(listener: (hand: Hand) => void): Subscription;
  onHand(filter: Filter, listener: (hand: Hand) => void): Subscription;

  /** Your own skeletons or pictures in, their events out. */
  stream(
    header: Header | string,
    listener: (message: Seen | Problem) => void,
    options?: ViewOptions & Tuning & { types?: Seen["type"][] },
  ): Promise<Stream>;

  classify(file: Content, options?: FileOptions & { poses?: boolean }): Promise<Verdict>;
  spot(file: Content, options?: FileOptions & Tuning): Promise<Gesture[]>;

  listGestures(): Promise<Gestures>;
  /** One performance in each example. Give three. */
  teach(
    name: string,
    examples: Content[],
    options?: Omit<FileOptions, "name"> & { kind?: Taught["kind"]; overwrite?: boolean },
  ): Promise<Taught>;
  renameGesture(name: string, newName: string): Promise<Taught>;
  deleteGesture(name: string): Promise<void>;
  /** The text of a file that holds these taught gestures, or all. */
  exportGestures(names?: string[]): Promise<string>;
  importGestures(file: Content, options?: { overwrite?: boolean }): Promise<Taught[]>;

  /** Has the synthetic hand make a gesture, and ends its tour. */
  perform(label: string): Promise<Programme>;
  /** Starts or stops the synthetic hand's tour of every gesture. */
  tour(on?: boolean): Promise<Programme>;
}

/** `hand` messages of one source as the text of a recording, such as an example for `teach`. */
export function recordingOf(hands: Iterable<Hand>): string;
