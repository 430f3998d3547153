"""The measures' keys and headings, in the order of every table."""

LABELS = {
    "s_measure": "S",
    "weighted_f": "wF",
    "mae": "MAE",
    "mean_dice": "mDice",
    "mean_iou": "mIoU",
    "e_measure": "E",
    "dice": "Dice@.5",
    "iou": "IoU@.5",
    "j_and_f": "J&F",
    "j": "J",
    "boundary_f": "F",
    "box_iou": "Box IoU",
    "success_50": "SR@.5",
    "success_60": "SR@.6",
    "success_70": "SR@.7",
    "success_80": "SR@.8",
    "success_90": "SR@.9",
    "mean_success": "mSR",
    "false_alarm_rate": "False alarms",
}
MEASURES = tuple(LABELS)
LOWER_IS_BETTER = frozenset({"mae", "false_alarm_rate"})
