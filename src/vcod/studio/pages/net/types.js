// What the server sends. Names are as in Python.

/** @import {Rle} from "../mask/mask.js" */

/**
 * @typedef {object} ProjectInfo
 * @property {string} name
 * @property {string} key Tells this project from others that this browser has opened at the same address.
 * @property {string[]} people
 * @property {Record<string, string[]>} vocabularies
 * @property {string[]} formats
 * @property {string[]} suffixes
 * @property {number} max_upload_bytes
 */

/** @typedef {{id: number, name: string, stills: boolean, attributes: Record<string, string>, assignee: string | null}} ClipInfo */
/** @typedef {{id: number, name: string, time_seconds: number | null, width: number, height: number, excluded: boolean}} Frame */
/** @typedef {[undo: string | null, redo: string | null]} History */

/**
 * @typedef {object} Label
 * @property {number} frame_id
 * @property {number} object_id
 * @property {number} revision
 * @property {number} area_pixels
 * @property {"drawn" | "chosen" | "model-labelled"} origin
 * @property {boolean} is_keyframe
 * @property {string} author
 * @property {number} saved_at
 * @property {"pending" | "approved" | "sent-back"} review
 * @property {string | null} reviewer
 * @property {string | null} comment
 * @property {number} doubt
 * @property {Rle} rle
 */

/**
 * @typedef {object} Step
 * @property {"reference" | "propagate" | "draw" | "fix" | "review" | "done"} kind
 * @property {number} stage
 * @property {string} message
 * @property {number | null} frame_id
 * @property {number | null} object_id
 */

/** @typedef {{kind: string, frame_id: number, object_id: number | null, message: string, box: [number, number, number, number] | null}} Flag */

/**
 * @typedef {object} Clip
 * @property {ClipInfo} clip
 * @property {number} version
 * @property {Frame[]} frames
 * @property {{id: number, category: string | null, colour: string}[]} objects
 * @property {boolean} has_objects
 * @property {Step} step
 * @property {Flag[]} flags
 * @property {History} history
 */

/** @typedef {Clip & {frame_ids: [first: number, last: number], labels: Label[]}} News Only the frames that changed, and their labels. */

/** @typedef {{clip: ClipInfo, first_frame_id: number} & Record<"objects" | "frames" | "excluded" | "keyframes" | "labelled" | "approved" | "sent_back", number>} ClipProgress */
/** @typedef {{name: string} & Record<"drawn" | "chosen" | "approved" | "sent_back" | "reviewed" | "clips_assigned" | "clips_finished", number>} PersonProgress */
/** @typedef {{clips: ClipProgress[], people: PersonProgress[], history: History}} Overview */

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {"propagate" | "scan" | "import" | "export"} kind
 * @property {string} title
 * @property {string} person
 * @property {number | null} clip
 * @property {"waiting" | "running" | "cancelling" | "done" | "failed" | "cancelled"} state
 * @property {string} task
 * @property {number} done
 * @property {number | null} total
 * @property {string | null} error
 * @property {any} result
 */

/** @typedef {{version: number, jobs: Job[], others: {name: string, frame_id: number}[]}} Pulse */

export {};
